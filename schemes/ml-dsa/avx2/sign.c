/* SPDX-License-Identifier: MIT */
/* ML-DSA.Sign_internal, with the samplers of sample.h and the products of sparse.h. */
#include "attempt.h"
#include "encode.h"
#include "ntt.h"
#include "round.h"
#include "sample.h"
#include "sparse.h"

typedef struct {
    poly a_hat[IN_BATCHES(K * L)];
    rotations s1[L], minus_s2[K];
} expanded_key;

static void expand_key(expanded_key *key, const uint8_t sk[SK_BYTES]) {
    for (unsigned first = 0; first < K * L; first += WAYS)
        expand_a(&key->a_hat[first], sk + SK_RHO, first);
    poly s;
    for (unsigned j = 0; j < L; j++) {
        decode_s(&s, sk + SK_S1(j));
        tabulate_rotations(&key->s1[j], &s);
    }
    for (unsigned i = 0; i < K; i++) {
        decode_s(&s, sk + SK_S2(i));
        poly_negate(&s);
        tabulate_rotations(&key->minus_s2[i], &s);
    }
}

/* Turns y into z and w into w - c s2. False if the attempt is rejected, which r0 does oftener. */
static bool respond(poly y[L], poly w[K], const expanded_key *key, const poly *c) {
    windows terms;
    find_windows(&terms, c);
    for (unsigned i = 0; i < K; i++) {
        poly r0;
        add_sparse_product(&w[i], &terms, &key->minus_s2[i]);
        low_bits(&r0, &w[i]);
        if (!norm_is_below(&r0, GAMMA2 - BETA))
            return false;
    }
    for (unsigned j = 0; j < L; j++) {
        add_sparse_product(&y[j], &terms, &key->s1[j]);
        if (!norm_is_below(&y[j], GAMMA1 - BETA))
            return false;
    }
    return true;
}

bool sign_internal(uint8_t sig[SIG_BYTES], const uint8_t sk[SK_BYTES],
                   const formatted_message *message, const uint8_t rnd[SEED_BYTES]) {
    expanded_key key;
    commitment input;
    uint8_t mask_seed[DIGEST_BYTES];
    expand_key(&key, sk);
    hash_message(input.mu, sk + SK_TR, message);
    derive_mask_seed(mask_seed, sk, rnd, input.mu);

    row_sampler masks;
    start_rows(&masks);
    for (unsigned attempt = 0; attempt < MAX_ATTEMPTS; attempt++) {
        poly *y = next_row(&masks, expand_mask, mask_seed), w[K], c;
        commit(&input, w, key.a_hat, y);
        hash_commitment(sig + SIG_C_TILDE, &input);
        sample_in_ball(&c, sig + SIG_C_TILDE);
        if (!respond(y, w, &key, &c))
            continue;
        ntt(&c, &c);
        if (finish_signature(sig, sk, &c, y, w))
            return true;
    }
    return false;
}
