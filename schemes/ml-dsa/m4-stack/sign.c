/* SPDX-License-Identifier: MIT */
/* ML-DSA.Sign_internal in little memory: w and the challenge in three bytes a coefficient, and one
 * polynomial to work in. Each attempt samples A afresh, and y twice if it gets as far as z. */
#include <string.h>

#include "hash.h"
#include "narrow.h"
#include "ntt.h"
#include "round.h"
#include "runs.h"
#include "sample.h"
#include "streaming.h"

typedef struct {
    narrow w[K];
    poly work;
    uint8_t mu[DIGEST_BYTES], mask_seed[DIGEST_BYTES];
    const uint8_t *sk;
    unsigned kappa;
} attempt;

/* w = A y, a column at a time. It is left in T_q. */
static void multiply_mask(attempt *a) {
    memset(a->w, 0, sizeof a->w);
    for (unsigned j = 0; j < L; j++) {
        expand_mask(&a->work, a->mask_seed, a->kappa + j);
        ntt(&a->work, &a->work);
        for (unsigned i = 0; i < K; i++)
            add_matrix_product(&a->w[i], a->sk + SK_RHO, i, j, &a->work);
    }
}

/* Brings w back to R_q, and hashes its high bits. */
OWN_FRAME static void commit_to_w(uint8_t c_tilde[C_TILDE_BYTES], attempt *a) {
    shake256incctx h;
    start_commitment(&h, a->mu);
    for (unsigned i = 0; i < K; i++) {
        narrow_load(&a->work, &a->w[i]);
        inverse_ntt(&a->work);
        narrow_store(&a->w[i], &a->work);
        high_bits(&a->work, &a->work);
        absorb_w1(&h, &a->work);
    }
    finish_commitment(c_tilde, &h);
}

static void times_challenge_in_place(poly *s, const narrow *c_hat) {
    multiply_by_challenge(s, c_hat);
    inverse_ntt(s);
}

/* Turns w into w - c s2. Like the two that follow, it is false if the attempt is rejected. */
static bool test_r0(attempt *a, const narrow *c_hat) {
    for (unsigned i = 0; i < K; i++) {
        decode_s(&a->work, a->sk + SK_S2(i));
        times_challenge_in_place(&a->work, c_hat);
        poly_negate(&a->work);
        narrow_add_to(&a->work, &a->w[i]);
        narrow_store(&a->w[i], &a->work);
        low_bits(&a->work, &a->work);
        if (!norm_is_below(&a->work, GAMMA2 - BETA))
            return false;
    }
    return true;
}

/* A polynomial of z reaches sig only once it has passed its test, and so is independent of s1. */
OWN_FRAME static bool write_z(uint8_t sig[SIG_BYTES], attempt *a, const narrow *c_hat) {
    for (unsigned j = 0; j < L; j++) {
        decode_s(&a->work, a->sk + SK_S1(j));
        times_challenge_in_place(&a->work, c_hat);
        shake256incctx h;
        start_secret_stream(&h, a->mask_seed, a->kappa + j);
        for (unsigned n = 0; n < N; n += RUN_STEP) {
            int32_t y[RUN_STEP];
            sample_mask_run(y, RUN_STEP, &h);
            for (unsigned k = 0; k < RUN_STEP; k++)
                a->work.at[n + k] += y[k];
        }
        if (!norm_is_below(&a->work, GAMMA1 - BETA))
            return false;
        encode_z(sig + SIG_Z(j), &a->work);
    }
    return true;
}

OWN_FRAME static bool write_hints(uint8_t sig[SIG_BYTES], attempt *a, const narrow *c_hat) {
    hint h[K];
    for (unsigned i = 0; i < K; i++) {
        decode_t0(&a->work, a->sk + SK_T0(i));
        times_challenge_in_place(&a->work, c_hat);
        if (!norm_is_below(&a->work, GAMMA2))
            return false;
        narrow_make_hint(&h[i], &a->work, &a->w[i]);
    }
    return hint_bit_pack(sig + SIG_H, h);
}

OWN_FRAME static bool respond(uint8_t sig[SIG_BYTES], attempt *a) {
    narrow c_hat;
    expand_challenge(&c_hat, sig + SIG_C_TILDE, &a->work);
    return test_r0(a, &c_hat) && write_z(sig, a, &c_hat) && write_hints(sig, a, &c_hat);
}

bool sign_internal(uint8_t sig[SIG_BYTES], const uint8_t sk[SK_BYTES],
                   const formatted_message *message, const uint8_t rnd[SEED_BYTES]) {
    attempt a;
    a.sk = sk;
    hash_message(a.mu, sk + SK_TR, message);
    derive_mask_seed(a.mask_seed, sk, rnd, a.mu);

    for (a.kappa = 0; a.kappa < MAX_ATTEMPTS * L; a.kappa += L) {
        multiply_mask(&a);
        commit_to_w(sig + SIG_C_TILDE, &a);
        if (respond(sig, &a)) {
            crypto_declassify(sig, SIG_BYTES); /* the signature */
            return true;
        }
    }
    return false;
}
