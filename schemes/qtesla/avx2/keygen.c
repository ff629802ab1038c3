/* SPDX-License-Identifier: MIT */
/* Key generation: t_i = a_i s + e_i, with short s and e_i. */
#include <string.h>

#include "api.h"
#include "crypto_declassify.h"
#include "keccakf1600x4.h"
#include "pack.h"
#include "pqrig_bounds.h"
#include "randombytes.h"
#include "sample.h"
#include "vector.h"
#include "xof.h"

/* Polynomials whose streams fill the four ways: two in p-I, one in p-III. */
#define DRAWS (KECCAK_WAYS / GAUSS_STREAMS)

/* Draws e_1, ..., e_K and then s from their seeds, each until it is small, under one running nonce.
 * A second draw in a batch is speculative: it is discarded unless the first is small. */
static void sample_secrets(int8_t *secrets, const uint8_t *seeds) {
    uint8_t bytes[DRAWS][GAUSS_BYTES];
    shake_job jobs[KECCAK_WAYS];
    unsigned done = 0, nonce = 1;

    while (done <= K) {
        unsigned draws = 0;
        for (; draws < DRAWS && done + draws <= K; draws++) {
            gauss_jobs(jobs + draws * GAUSS_STREAMS, bytes[draws],
                       seeds + (done + draws) * SEED_BYTES, nonce + draws);
        }
        shake_batch(jobs, draws * GAUSS_STREAMS);

        int small = 1;
        for (unsigned i = 0; i < draws && small; i++, nonce++) {
            int8_t *f = secrets + (done < K ? SK_E(done) : SK_S);
            gauss_decode(f, bytes[i]);
            small = is_small(f);
            /* A rejected polynomial is thrown away, and the next is independent of it. */
            crypto_declassify(&small, sizeof small);
            done += (unsigned)small;
        }
    }
}

INLINE u32x8 load_short(const int8_t *f) {
    return (u32x8)_mm256_cvtepi8_epi32(_mm_loadl_epi64((const void *)f));
}

static void compute_t(uint8_t *pk, const int8_t *secrets, const uint8_t seed_a[SEED_BYTES]) {
    public_polys a;
    poly s;
    gen_a(&a, seed_a, NULL, 0);
    for (size_t j = 0; j < VECTORS; j++)
        ((u32x8 *)&s)[j] = load_short(secrets + SK_S + LANES * j);
    poly_ntt_scaled(&s, &s);

    for (size_t i = 0; i < K; i++) {
        poly *t = &a.a_hat[i];
        u32x8 *x = (u32x8 *)t;
        poly_multiply(t, t, &s);
        for (size_t j = 0; j < VECTORS; j++)
            x[j] = subtract_if_above(x[j] + load_short(secrets + SK_E(i) + LANES * j) + Q, Q);
        PQRIG_ASSERT_RANGE(t->coeffs, N, 0, Q - 1);
        pack_t(pk + i * T_BYTES, t);
    }
}

int crypto_sign_keypair(uint8_t *pk, uint8_t *sk) {
    uint8_t coins[SEED_BYTES];
    struct {
        uint8_t e_then_s[(K + 1) * SEED_BYTES], a[SEED_BYTES], y[SEED_BYTES];
    } seeds;
    if (randombytes(coins, sizeof coins) != 0)
        return -1;
    xof((uint8_t *)&seeds, sizeof seeds, coins, sizeof coins);
    crypto_declassify(seeds.a, SEED_BYTES); /* part of the public key */

    sample_secrets((int8_t *)sk, seeds.e_then_s);
    compute_t(pk, (const int8_t *)sk, seeds.a);
    crypto_declassify(pk, K * T_BYTES); /* the rest of the public key */

    memcpy(pk + PK_SEED_A, seeds.a, SEED_BYTES);
    memcpy(sk + SK_SEED_A, seeds.a, SEED_BYTES);
    memcpy(sk + SK_SEED_Y, seeds.y, SEED_BYTES);
    xof(sk + SK_G, DIGEST_BYTES, pk, K * T_BYTES);
    return 0;
}
