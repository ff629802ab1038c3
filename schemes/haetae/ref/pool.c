/* SPDX-License-Identifier: MIT */
/* Randomised signing from a pool of samples, which are attempts that were begun ahead of time. */
#include <string.h>

#include "api.h"
#include "attempt.h"
#include "crypto_declassify.h"
#include "keccak_sponge.h"
#include "keys.h"
#include "randombytes.h"

/* A sample: its kind, the coins, two zeros, and y; if it is keyed, also w and the hash so far. */
typedef enum { GENERIC = 'G', KEYED = 'K' } sample_kind;
#define AT_KIND  0
#define AT_COINS 1
#define AT_Y     4
#define AT_W     (AT_Y + DIMENSION * sizeof(poly))
#define AT_HASH  (AT_W + K * sizeof(poly))
_Static_assert(HAETAE_SAMPLE_BYTES == AT_W, "a generic sample");
_Static_assert(HAETAE_KEYED_SAMPLE_BYTES == AT_HASH + sizeof(shake256incctx), "a keyed sample");

static size_t size_of(sample_kind kind) {
    return kind == KEYED ? HAETAE_KEYED_SAMPLE_BYTES : HAETAE_SAMPLE_BYTES;
}

static void store(uint8_t *sample, const attempt *t, sample_kind kind) {
    memset(sample, 0, AT_Y);
    sample[AT_KIND] = (uint8_t)kind;
    sample[AT_COINS] = t->coins;
    memcpy(sample + AT_Y, t->y, sizeof t->y);
    if (kind == KEYED) {
        memcpy(sample + AT_W, t->work, K * sizeof(poly));
        memcpy(sample + AT_HASH, &t->hash, sizeof t->hash);
    }
}

/* Moves the last sample out of the pool. Returns 1, or else 0 if there is none. */
static int take(attempt *t, uint8_t *pool, size_t *count, sample_kind kind) {
    while (*count > 0) {
        uint8_t *const sample = pool + --*count * size_of(kind);
        crypto_declassify(sample + AT_KIND, 1); /* it says only whether the sample was used */
        if (sample[AT_KIND] != kind)
            continue;
        t->coins = sample[AT_COINS];
        memcpy(t->y, sample + AT_Y, sizeof t->y);
        if (kind == KEYED) {
            memcpy(t->work, sample + AT_W, K * sizeof(poly));
            memcpy(&t->hash, sample + AT_HASH, sizeof t->hash);
            /* Every commitment has the same length. */
            crypto_declassify(&t->hash.ctx[SPONGE_COUNT], sizeof *t->hash.ctx);
        }
        memset(sample, 0, size_of(kind));
        return 1;
    }
    return 0;
}

/* Samples may end up in different signatures, so each has a seed of its own: see ball_next. */
static int draw_fresh_mask(attempt *t) {
    uint8_t seed[LONG_SEED_BYTES];
    ball_sampler sampler;
    if (randombytes(seed, sizeof seed) != 0)
        return -1;
    ball_start(&sampler, seed);
    draw_mask(t, &sampler);
    return 0;
}

/* Without a matrix the samples are generic. */
static int fill(uint8_t *pool, size_t count, const public_matrix *a) {
    const sample_kind kind = a ? KEYED : GENERIC;
    for (size_t i = 0; i < count; i++) {
        attempt t;
        if (draw_fresh_mask(&t) != 0)
            return -1;
        if (a)
            commit(&t, a);
        store(pool + i * size_of(kind), &t, kind);
    }
    return 0;
}

static int sign_from(uint8_t *sig, const uint8_t *m, size_t mlen, const uint8_t *sk, uint8_t *pool,
                     size_t *count, sample_kind kind) {
    const uint8_t *const pk = sk;
    uint8_t mu[MU_BYTES];
    secret_vector s;
    hash_message(mu, pk, m, mlen);
    expand_secret(&s, sk);

    public_matrix a; /* keyed samples need none, for as long as they last */
    int has_matrix = 0;
    for (unsigned tried = 0; tried < MAX_ATTEMPTS; tried++) {
        attempt t;
        const int was_stored = take(&t, pool, count, kind);
        if (!was_stored && draw_fresh_mask(&t) != 0)
            return -1;
        if (!was_stored || kind == GENERIC) {
            if (!has_matrix)
                expand_public(&a, pk);
            has_matrix = 1;
            commit(&t, &a);
        }
        if (respond(sig, &t, &s, mu))
            return 0;
    }
    return -1;
}

int haetae_sign_offline(uint8_t *pool, size_t count) {
    return fill(pool, count, NULL);
}

int haetae_sign_offline_keyed(uint8_t *pool, size_t count, const uint8_t *pk) {
    public_matrix a;
    expand_public(&a, pk);
    return fill(pool, count, &a);
}

int haetae_sign_online(uint8_t *sig, const uint8_t *m, size_t mlen, const uint8_t *sk,
                       uint8_t *pool, size_t *count) {
    return sign_from(sig, m, mlen, sk, pool, count, GENERIC);
}

int haetae_sign_online_keyed(uint8_t *sig, const uint8_t *m, size_t mlen, const uint8_t *sk,
                             uint8_t *pool, size_t *count) {
    return sign_from(sig, m, mlen, sk, pool, count, KEYED);
}
