/* SPDX-License-Identifier: MIT */
/* Where the masks of one seed have got to.
 *
 * A mask takes 6, 9 or 11 streams, and they are run four at a time. Those left over wait here for
 * the next attempt, so that no way is idle until the last. */
#ifndef HAETAE_BALL_SAMPLER_H
#define HAETAE_BALL_SAMPLER_H

#include "streams.h"

typedef struct {
    uint8_t seed[LONG_SEED_BYTES];
    uint16_t nonce; /* of the next stream to be taken; at a multiple of WAYS, none is waiting */
    u64x4 signs[N / 64];
    u64x4 square_low, square_high;   /* the sums, in the parts of candidates.h */
    uint64_t magnitude[WAYS][N + 4]; /* each has room for the surplus, and is aligned */
} ball_sampler;

void ball_start(ball_sampler *sampler, const uint8_t seed[LONG_SEED_BYTES]);

#endif
