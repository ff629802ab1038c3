/* SPDX-License-Identifier: MIT */
/* Key generation: t_i = a_i s + e_i, with short s and e_i. */
#include <string.h>

#include "api.h"
#include "crypto_declassify.h"
#include "pack.h"
#include "pqrig_bounds.h"
#include "randombytes.h"
#include "reduce.h"
#include "sample.h"
#include "xof.h"

/* Draws until f is small, under the nonces that follow `nonce`; returns the last one used. */
static unsigned sample_small(int8_t f[N], const uint8_t seed[SEED_BYTES], unsigned nonce) {
    int small;
    do {
        sample_gauss(f, seed, ++nonce);
        small = is_small(f);
        /* A rejected polynomial is thrown away, and the next is independent of it. */
        crypto_declassify(&small, sizeof small);
    } while (!small);
    return nonce;
}

int crypto_sign_keypair(uint8_t *pk, uint8_t *sk) {
    uint8_t coins[SEED_BYTES];
    struct {
        uint8_t e[K][SEED_BYTES], s[SEED_BYTES], a[SEED_BYTES], y[SEED_BYTES];
    } seeds;
    if (randombytes(coins, sizeof coins) != 0)
        return -1;
    xof((uint8_t *)&seeds, sizeof seeds, coins, sizeof coins);
    crypto_declassify(seeds.a, SEED_BYTES); /* part of the public key */

    /* The known-answer files draw s last, where the paper draws it first. */
    int8_t *secrets = (int8_t *)sk;
    unsigned nonce = 0;
    for (unsigned i = 0; i < K; i++)
        nonce = sample_small(secrets + SK_E(i), seeds.e[i], nonce);
    sample_small(secrets + SK_S, seeds.s, nonce);

    poly a_hat[K], s_hat, t;
    gen_a(a_hat, seeds.a);
    for (unsigned j = 0; j < N; j++)
        t.coeffs[j] = secrets[SK_S + j];
    poly_ntt(&s_hat, &t);
    for (unsigned i = 0; i < K; i++) {
        poly_multiply(&t, &a_hat[i], &s_hat);
        for (unsigned j = 0; j < N; j++)
            t.coeffs[j] = make_nonnegative(t.coeffs[j] + secrets[SK_E(i) + j]);
        PQRIG_ASSERT_RANGE(t.coeffs, N, 0, Q - 1);
        pack_t(pk + i * T_BYTES, &t);
    }
    crypto_declassify(pk, K * T_BYTES); /* the rest of the public key */

    memcpy(pk + PK_SEED_A, seeds.a, SEED_BYTES);
    memcpy(sk + SK_SEED_A, seeds.a, SEED_BYTES);
    memcpy(sk + SK_SEED_Y, seeds.y, SEED_BYTES);
    xof(sk + SK_G, DIGEST_BYTES, pk, K * T_BYTES);
    return 0;
}
