/* SPDX-License-Identifier: MIT */
/* A Gaussian vector, from one stream for each polynomial. A stream gives SIGN_BYTES of signs, then
 * candidates until enough are accepted. */
#ifndef HAETAE_GAUSS_H
#define HAETAE_GAUSS_H

#include "ball_sampler.h"
#include "scale.h"

/* The signs and two bytes more would be two candidates. So every block holds eight, if the last two
 * bytes of the block before are put in front of it. */
#define CARRIED_BYTES   2
#define SIGN_CANDIDATES 2

/* A point on a sphere with two coordinates dropped is uniform in the ball. So the first two streams
 * give one Gaussian more, which counts only in the sum of squares. */
static inline unsigned gaussians_wanted(unsigned polynomial) {
    return polynomial < 2 ? N + 1 : N;
}

/* Takes the next stream for polynomial i, where calls go round i = 0, ..., DIMENSION - 1. The
 * magnitudes have 63 bits, in a high and a low word. Returns the sum of their squares. */
fixed sample_gaussians(poly *high, poly *low, uint8_t signs[SIGN_BYTES], ball_sampler *sampler,
                       unsigned i);

#endif
