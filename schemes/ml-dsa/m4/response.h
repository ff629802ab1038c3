/* SPDX-License-Identifier: MIT */
/* The steps of sign.c that use s1 and s2. The coefficients of c s1 and c s2 are so small that two
 * fit in one modulo Q, so the secrets are paired as s + 2^PAIR_SHIFT s', and one transform gives
 * two products. */
#ifndef ML_DSA_RESPONSE_H
#define ML_DSA_RESPONSE_H

#include "attempt.h"
#include "decompose.h"
#include "encode.h"
#include "norm.h"
#include "ntt.h"
#include "pqrig_bounds.h"
#include "sample.h"

#define PAIR_SHIFT 10
#define SECRETS    (K + L) /* -s2, then s1: the order of the tests, since r0 fails oftener */

_Static_assert(BETA < 1 << (PAIR_SHIFT - 2), "a pair's product fits 2 PAIR_SHIFT bits");
_Static_assert(K % 2 == 0, "no pair mixes s2 with s1");

typedef struct {
    poly a_hat[K * L], pairs_hat[(SECRETS + 1) / 2];
} expanded_key;

static void expand_key(expanded_key *key, const uint8_t sk[SK_BYTES]) {
    for (unsigned i = 0; i < K; i++)
        for (unsigned j = 0; j < L; j++)
            expand_a(&key->a_hat[L * i + j], sk + SK_RHO, i, j);

    for (unsigned first = 0; first < SECRETS; first += 2) {
        const uint8_t *encoded = sk + (first < K ? SK_S2(first) : SK_S1(first - K));
        const int32_t sign = first < K ? -1 : 1;
        poly *pair = &key->pairs_hat[first / 2], second;
        decode_s(pair, encoded);
        if (first + 1 < SECRETS) {
            decode_s(&second, encoded + ENCODED(S_BITS));
            UNROLL
            for (unsigned n = 0; n < N; n++)
                pair->at[n] = sign * (pair->at[n] + second.at[n] * (1 << PAIR_SHIFT));
        }
        ntt(pair, pair);
    }
}

/* One of a pair's products: it is moved to the top of the word, and what is below rounded off. */
static inline int32_t member(int32_t pair, unsigned which) {
    PQRIG_ASSERT_ABS_LT(&pair, 1, 1 << (2 * PAIR_SHIFT - 1));
    const unsigned below = 32 - PAIR_SHIFT;
    return (int32_t)(((uint32_t)pair << (below - which * PAIR_SHIFT)) + (1u << (below - 1))) >>
           below;
}

static bool add_and_test_r0(poly *restrict w, const poly *restrict products, unsigned which) {
    int32_t margins = 0;
    UNROLL
    for (unsigned n = 0; n < N; n++) {
        w->at[n] += member(products->at[n], which);
        margins |= margin(decompose(w->at[n]).low, GAMMA2 - BETA);
    }
    return all_within(margins);
}

static bool add_and_test_z(poly *restrict y, const poly *restrict products, unsigned which) {
    int32_t margins = 0;
    UNROLL
    for (unsigned n = 0; n < N; n++) {
        y->at[n] += member(products->at[n], which);
        margins |= margin(y->at[n], GAMMA1 - BETA);
    }
    return all_within(margins);
}

/* Turns y into z and w into w - c s2. False if the attempt is rejected. */
static bool respond(poly y[L], poly w[K], const expanded_key *key, const poly *c_hat) {
    poly products;
    for (unsigned i = 0; i < SECRETS; i++) {
        if (i % 2 == 0)
            times_challenge(&products, c_hat, &key->pairs_hat[i / 2]);
        if (!(i < K ? add_and_test_r0(&w[i], &products, i % 2)
                    : add_and_test_z(&y[i - K], &products, i % 2)))
            return false;
    }
    return true;
}

#endif
