/* SPDX-License-Identifier: MIT */
/* Signing, four attempts at a time, so that their masks and their commitments each fill the
 * four-way permutation. Attempts are then judged in order, and the first that passes is the
 * signature, as in the portable code. Those after it are thrown away unseen. */
#include <string.h>

#include "api.h"
#include "crypto_declassify.h"
#include "pack.h"
#include "randombytes.h"
#include "sample.h"
#include "shakex4.h"
#include "xof.h"

#define BATCH KECCAK_WAYS

typedef struct {
    poly y;
    union {
        uint8_t y_stream[Y_BYTES]; /* decoded before v is computed */
        poly v[K];
    };
    uint8_t c_hash[C_HASH_BYTES];
} attempt;

static void mask_jobs(shake_job jobs[BATCH], attempt batch[BATCH], const uint8_t *mask_seed,
                      unsigned first_nonce) {
    for (unsigned b = 0; b < BATCH; b++)
        jobs[b] = y_job(batch[b].y_stream, mask_seed, first_nonce + b);
}

static void commit(attempt *t, const poly a_hat[K], const uint8_t *mask_seed, unsigned nonce) {
    poly *y_scaled = &t->v[K - 1]; /* the last product overwrites it */
    y_decode(&t->y, t->y_stream, mask_seed, nonce);
    poly_ntt_scaled(y_scaled, &t->y);
    for (unsigned i = 0; i < K; i++)
        poly_multiply(&t->v[i], &a_hat[i], y_scaled);
}

/* hash_commitment, for a whole batch. */
static void hash_commitments(attempt batch[BATCH], const uint8_t *mu, const uint8_t *g) {
    uint8_t high[BATCH][N];
    shakex4_ctx ctx;

    shakex4_init(&ctx, XOF_RATE);
    for (unsigned i = 0; i < K; i++) {
        for (unsigned b = 0; b < BATCH; b++)
            poly_high_bits(high[b], &batch[b].v[i]);
        shakex4_absorb(&ctx, (const uint8_t *[]){high[0], high[1], high[2], high[3]}, N);
    }
    shakex4_absorb(&ctx, (const uint8_t *[]){mu, mu, mu, mu}, DIGEST_BYTES);
    shakex4_absorb(&ctx, (const uint8_t *[]){g, g, g, g}, DIGEST_BYTES);
    shakex4_finalize(&ctx);
    uint8_t *const out[] = {batch[0].c_hash, batch[1].c_hash, batch[2].c_hash, batch[3].c_hash};
    shakex4_squeeze(out, C_HASH_BYTES, &ctx);
}

/* Turns y into z and v into w. Returns 1 if the attempt is accepted, else 0. */
static int respond(attempt *t, const int8_t *secrets) {
    challenge c;
    /* A hash of a fresh commitment, which depends on neither s nor e. */
    crypto_declassify(t->c_hash, C_HASH_BYTES);
    encode_challenge(&c, t->c_hash);

    poly_add_short_product(&t->y, 1, secrets + SK_S, &c);
    int rejected = z_is_rejected(&t->y);
    /* Every s c is within L, so the chance of rejection is the same for all of them. */
    crypto_declassify(&rejected, sizeof rejected);

    for (unsigned i = 0; i < K && !rejected; i++) {
        poly_add_short_product(&t->v[i], -1, secrets + SK_E(i), &c);
        rejected = w_is_rejected(&t->v[i]);
        /* w_i = a_i z - t_i c follows from public values and a z that is independent of s. */
        crypto_declassify(&rejected, sizeof rejected);
    }
    return !rejected;
}

int crypto_sign_signature(uint8_t *sig, size_t *siglen, const uint8_t *m, size_t mlen,
                          const uint8_t *sk) {
    struct {
        uint8_t seed_y[SEED_BYTES], coins[SEED_BYTES], mu[DIGEST_BYTES];
    } input;
    uint8_t mask_seed[SEED_BYTES];
    *siglen = 0;
    if (randombytes(input.coins, SEED_BYTES) != 0)
        return -1;
    memcpy(input.seed_y, sk + SK_SEED_Y, SEED_BYTES);
    xof(input.mu, DIGEST_BYTES, m, mlen);
    xof(mask_seed, sizeof mask_seed, (const uint8_t *)&input, sizeof input);

    uint8_t seed_a[SEED_BYTES];
    memcpy(seed_a, sk + SK_SEED_A, SEED_BYTES);
    crypto_declassify(seed_a, SEED_BYTES); /* part of the public key */

    public_polys a;
    attempt batch[BATCH];
    for (unsigned nonce = 1; nonce <= MAX_ATTEMPTS; nonce += BATCH) {
        shake_job jobs[BATCH];
        mask_jobs(jobs, batch, mask_seed, nonce);
        if (nonce == 1)
            gen_a(&a, seed_a, jobs, BATCH);
        else
            shake_batch(jobs, BATCH);

        for (unsigned b = 0; b < BATCH; b++)
            commit(&batch[b], a.a_hat, mask_seed, nonce + b);
        hash_commitments(batch, input.mu, sk + SK_G);

        for (attempt *t = batch; t < batch + BATCH; t++) {
            if (respond(t, (const int8_t *)sk)) {
                pack_z(sig, &t->y);
                crypto_declassify(sig, SIG_C_HASH); /* an accepted z is the signature */
                memcpy(sig + SIG_C_HASH, t->c_hash, C_HASH_BYTES);
                *siglen = CRYPTO_BYTES;
                return 0;
            }
        }
    }
    return -1;
}
