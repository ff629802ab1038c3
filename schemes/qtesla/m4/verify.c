/* SPDX-License-Identifier: MIT */
/* Verification: a_i z - t_i c = a_i y - e_i c has the high bits that the signer committed to.
 * Everything here is public. The coefficients of t_i are too wide to add four at a time, so t_i c
 * goes through the transform, where it shares the way back with a_i z. */
#include <string.h>

#include "api.h"
#include "pack.h"
#include "pqrig_bounds.h"
#include "reduce.h"
#include "sample.h"
#include "xof.h"

#define A_PIECE 64 /* coefficients of a_i in memory at a time */

/* The multiplier for -c. */
OWN_FRAME static void transform_challenge(poly *minus_c, const uint8_t c_hash[C_HASH_BYTES]) {
    shake128incctx prepared;
    challenge c;
    prepare_challenges(&prepared);
    encode_challenge(&c, c_hash, &prepared);

    memset(minus_c, 0, sizeof *minus_c);
    for (unsigned i = 0; i < H; i++)
        minus_c->coeffs[c.exponent[i] % N] = c.exponent[i] < N ? -1 : 1;
    poly_ntt(minus_c, minus_c);
    poly_make_multiplier(minus_c);
}

/* Turns the transform of t_i into that of a_i z - t_i c, over N. The multipliers are centred, so
 * the sum of products is below (Q + 2^31) Q/2 < 2^61. */
OWN_FRAME static void combine(poly *t_hat, a_stream *a, const poly *z, const poly *minus_c) {
    PQRIG_ASSERT_ABS_LE(z->coeffs, N, HALF_Q);
    PQRIG_ASSERT_ABS_LE(minus_c->coeffs, N, HALF_Q);
    for (unsigned start = 0; start < N; start += A_PIECE) {
        int32_t a_hat[A_PIECE];
        gen_a_read(a_hat, A_PIECE, a);
        for (unsigned j = start; j < start + A_PIECE; j++) {
            t_hat->coeffs[j] = montgomery_reduce((int64_t)a_hat[j - start] * z->coeffs[j] +
                                                 (int64_t)t_hat->coeffs[j] * minus_c->coeffs[j]);
        }
    }
}

OWN_FRAME static void absorb_high_bits(xof_state *state, poly *w_hat) {
    _Alignas(4) uint8_t high[N];
    poly_inverse_ntt(w_hat, high);
    PQRIG_ASSERT_ABS_LE(w_hat->coeffs, N, HALF_Q);
    xof_absorb(state, high, N);
}

int crypto_sign_verify(const uint8_t *sig, size_t siglen, const uint8_t *m, size_t mlen,
                       const uint8_t *pk) {
    if (siglen != CRYPTO_BYTES)
        return -1;
    poly z, minus_c;
    unpack_z(&z, sig);
    if (z_is_rejected(&z))
        return -1;
    poly_ntt(&z, &z);
    poly_make_multiplier(&z);
    transform_challenge(&minus_c, sig + SIG_C_HASH);

    a_stream a;
    xof_state state;
    gen_a_start(&a, pk + PK_SEED_A);
    xof_init(&state);
    for (unsigned i = 0; i < K; i++) {
        poly w;
        unpack_t(&w, pk + i * T_BYTES);
        poly_ntt(&w, &w);
        combine(&w, &a, &z, &minus_c);
        absorb_high_bits(&state, &w);
    }

    uint8_t digest[DIGEST_BYTES], c_hash[C_HASH_BYTES];
    xof(digest, sizeof digest, m, mlen);
    xof_absorb(&state, digest, sizeof digest);
    xof(digest, sizeof digest, pk, K * T_BYTES);
    xof_absorb(&state, digest, sizeof digest);
    xof_finalize(&state);
    xof_squeeze(c_hash, sizeof c_hash, &state);
    return memcmp(c_hash, sig + SIG_C_HASH, sizeof c_hash) == 0 ? 0 : -1;
}
