/* SPDX-License-Identifier: MIT */
/* The random stream of a seed is four substreams, SHAKE256(seed, j) for a byte j < 4, which take
 * turns to give a 64-bit word. So a lane of the four-way state is four words of the stream as it
 * is. */
#ifndef HAWK_STREAM_H
#define HAWK_STREAM_H

#include <string.h>

#include "fips202.h"
#include "keccak_sponge.h"
#include "keccakf1600x4.h"
#include "vector.h"

#define RATE_LANES (SHAKE256_RATE / 8)

/* Returns the position for stream_next. The length is 0 or 4 modulo 8. */
static ALWAYS_INLINE size_t stream_open(keccakx4_state *s, const uint8_t *seed, size_t length) {
    memset(s, 0, sizeof *s);
    size_t lane = 0;
    for (; length >= 8; seed += 8, length -= 8) {
        store(s->lanes[lane], load(s->lanes[lane]) ^ load_repeated(seed, 8));
        if (++lane == RATE_LANES) {
            keccakx4_permute(s);
            lane = 0;
        }
    }
    uint64_t rest = 0;
    memcpy(&rest, seed, length);
    for (uint64_t substream = 0; substream < KECCAK_WAYS; substream++) {
        s->lanes[lane][substream] ^= rest | (SPONGE_SHAKE << 8 | substream) << 8 * length;
        s->lanes[RATE_LANES - 1][substream] ^= (uint64_t)SPONGE_LAST_BIT << 56;
    }
    return RATE_LANES;
}

static ALWAYS_INLINE vector stream_next(keccakx4_state *s, size_t *position) {
    if (*position == RATE_LANES) {
        keccakx4_permute(s);
        *position = 0;
    }
    return load(s->lanes[(*position)++]);
}

#endif
