/* SPDX-License-Identifier: MIT */
/* Random numbers from a seed: the little-endian words of SHAKE256. */
#ifndef SQUIRRELS_COINS_H
#define SQUIRRELS_COINS_H

#include "fips202.h"
#include "pqrig_wipe.h"
#include "real.h"
#include "words.h"

#define SEED_BYTES      48
#define WORDS_PER_BLOCK (SHAKE256_RATE / 8)

typedef struct {
    shake256ctx sponge;
    uint64_t block[WORDS_PER_BLOCK];
    size_t used;
} coins;

static inline void coins_from_seed(coins *c, const uint8_t seed[SEED_BYTES]) {
    shake256_absorb(&c->sponge, seed, SEED_BYTES);
    c->used = WORDS_PER_BLOCK;
}

static inline void coins_release(coins *c) {
    shake256_ctx_release(&c->sponge);
    pqrig_wipe(c, sizeof *c);
}

static inline uint64_t random_word(coins *c) {
    if (c->used == WORDS_PER_BLOCK) {
        shake256_squeezeblocks((uint8_t *)c->block, 1, &c->sponge);
        c->used = 0;
    }
    return c->block[c->used++];
}

/* Uniform in [0, 1). */
static inline double random_fraction(coins *c) {
    return times((double)(int64_t)(random_word(c) >> 11), 0x1p-53);
}

#endif
