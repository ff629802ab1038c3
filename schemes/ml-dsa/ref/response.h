/* SPDX-License-Identifier: MIT */
/* The steps of sign.c that use s1 and s2. Only that file includes this one. */
#ifndef ML_DSA_RESPONSE_H
#define ML_DSA_RESPONSE_H

#include "attempt.h"
#include "encode.h"
#include "ntt.h"
#include "pqrig_bounds.h"
#include "round.h"
#include "sample.h"

typedef struct {
    poly a_hat[K * L], s1_hat[L], s2_hat[K];
} expanded_key;

/* Lines 1 to 5. t0 is needed about once, and is left until then. */
static void expand_key(expanded_key *key, const uint8_t sk[SK_BYTES]) {
    for (unsigned j = 0; j < L; j++) {
        decode_s(&key->s1_hat[j], sk + SK_S1(j));
        ntt(&key->s1_hat[j], &key->s1_hat[j]);
    }
    for (unsigned i = 0; i < K; i++) {
        decode_s(&key->s2_hat[i], sk + SK_S2(i));
        ntt(&key->s2_hat[i], &key->s2_hat[i]);
        for (unsigned j = 0; j < L; j++)
            expand_a(&key->a_hat[L * i + j], sk + SK_RHO, i, j);
    }
}

/* Lines 18 to 23: turns y into z and w into w - c s2. False if the attempt is rejected. */
static bool respond(poly y[L], poly w[K], const expanded_key *key, const poly *c_hat) {
    poly cs, r0;
    for (unsigned j = 0; j < L; j++) {
        times_challenge(&cs, c_hat, &key->s1_hat[j]);
        PQRIG_ASSERT_ABS_LE(cs.at, N, BETA);
        poly_add(&y[j], &cs);
        if (!norm_is_below(&y[j], GAMMA1 - BETA))
            return false;
    }
    for (unsigned i = 0; i < K; i++) {
        times_challenge(&cs, c_hat, &key->s2_hat[i]);
        PQRIG_ASSERT_ABS_LE(cs.at, N, BETA);
        poly_negate(&cs);
        poly_add(&w[i], &cs);
        low_bits(&r0, &w[i]);
        if (!norm_is_below(&r0, GAMMA2 - BETA))
            return false;
    }
    return true;
}

#endif
