/* SPDX-License-Identifier: MIT */
#include "attempt.h"

#include "crypto_declassify.h"
#include "encode.h"
#include "ntt.h"
#include "pqrig_bounds.h"
#include "round.h"

void commit(commitment *input, poly w[K], const poly a_hat[K * L], const poly y[L]) {
    poly y_hat[L], w1;
    for (unsigned j = 0; j < L; j++)
        ntt(&y_hat[j], &y[j]);
    for (unsigned i = 0; i < K; i++) {
        dot_product(&w[i], &a_hat[L * i], y_hat, L);
        inverse_ntt(&w[i]);
        PQRIG_ASSERT_ABS_LT(w[i].at, N, 0.7 * Q);
        high_bits(&w1, &w[i]);
        encode_w1(input->w1[i], &w1);
    }
}

void times_challenge(poly *product, const poly *c_hat, const poly *s_hat) {
    dot_product(product, c_hat, s_hat, 1);
    inverse_ntt(product);
}

bool finish_signature(uint8_t sig[SIG_BYTES], const uint8_t sk[SK_BYTES], const poly *c_hat,
                      const poly z[L], const poly r[K]) {
    hint h[K];
    for (unsigned i = 0; i < K; i++) {
        poly ct0;
        decode_t0(&ct0, sk + SK_T0(i));
        ntt(&ct0, &ct0);
        times_challenge(&ct0, c_hat, &ct0);
        PQRIG_ASSERT_ABS_LE(ct0.at, N, TAU << (D - 1));
        if (!norm_is_below(&ct0, GAMMA2))
            return false;
        make_hint(&h[i], &ct0, &r[i]); /* the same as MakeHint(-c t0, r + c t0) */
    }
    if (!hint_bit_pack(sig + SIG_H, h))
        return false;
    for (unsigned j = 0; j < L; j++)
        encode_z(sig + SIG_Z(j), &z[j]);
    crypto_declassify(sig, SIG_BYTES); /* the signature */
    return true;
}
