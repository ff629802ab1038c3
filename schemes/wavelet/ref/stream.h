/* SPDX-License-Identifier: MIT */
/* Unbiased draws from SHAKE256. */
#ifndef WAVE_STREAM_H
#define WAVE_STREAM_H

#include "fips202.h"
#include "pqrig_bounds.h"
#include "trits.h"

typedef struct {
    shake256ctx sponge;
    uint8_t block[SHAKE256_RATE];
    size_t used;
} stream;

void stream_start(stream *coins, const uint8_t *seed, size_t length);

static inline void refill_if_spent(stream *coins) {
    if (coins->used == SHAKE256_RATE) {
        shake256_squeezeblocks(coins->block, 1, &coins->sponge);
        coins->used = 0;
    }
}

static inline uint8_t draw_byte(stream *coins) {
    refill_if_spent(coins);
    return coins->block[coins->used++];
}

/* A little-endian number of up to eight bytes. */
static inline uint64_t draw_number(stream *coins, unsigned bytes) {
    PQRIG_ASSERT(bytes <= 8);
    uint64_t number = 0;
    for (unsigned i = 0; i < bytes; i++)
        number |= (uint64_t)draw_byte(coins) << 8 * i;
    return number;
}

/* Lengthens a vector of `length` trits by `count` uniform ones: five from each byte below 243. */
void append_uniform(trits *v, size_t length, stream *coins, size_t count);

/* These fill ROOM(count) words, with uniform trits and with uniform nonzero ones. */
void draw_trits(trits *v, stream *coins, size_t count);
void draw_signs(trits *v, stream *coins, size_t count);

/* Moves a uniform sample of `wanted` of the `count` items to the front, in uniform order. */
void draw_sample(uint16_t *items, size_t count, size_t wanted, stream *coins);

#endif
