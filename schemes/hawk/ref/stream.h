/* SPDX-License-Identifier: MIT */
/* The random stream of a seed is four substreams, SHAKE256(seed, j) for a byte j < 4, which take
 * turns to give a 64-bit word. No coefficient needs two substreams, so they can be read one by one.
 */
#ifndef HAWK_STREAM_H
#define HAWK_STREAM_H

#include "fips202.h"

#define SUBSTREAMS 4

typedef struct {
    shake256incctx seeded, substream;
} stream;

static inline void stream_open(stream *s, const uint8_t *seed, size_t length) {
    shake256_inc_init(&s->seeded);
    shake256_inc_absorb(&s->seeded, seed, length);
}

static inline void stream_choose(stream *s, uint8_t substream) {
    shake256_inc_ctx_clone(&s->substream, &s->seeded);
    shake256_inc_absorb(&s->substream, &substream, 1);
    shake256_inc_finalize(&s->substream);
}

static inline void stream_read(stream *s, void *out, size_t length) {
    shake256_inc_squeeze(out, length, &s->substream);
}

#endif
