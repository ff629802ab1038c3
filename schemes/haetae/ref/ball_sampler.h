/* SPDX-License-Identifier: MIT */
/* Where the masks of one seed have got to. */
#ifndef HAETAE_BALL_SAMPLER_H
#define HAETAE_BALL_SAMPLER_H

#include <stdint.h>

#include "params.h"

typedef struct {
    uint8_t seed[LONG_SEED_BYTES];
    uint16_t nonce; /* of the next stream */
} ball_sampler;

void ball_start(ball_sampler *sampler, const uint8_t seed[LONG_SEED_BYTES]);

#endif
