/* SPDX-License-Identifier: MIT */
/* The masks y: uniform points of the ball of radius B, with FRACTION_BITS fraction bits. */
#ifndef HAETAE_HYPERBALL_H
#define HAETAE_HYPERBALL_H

#include "ball_sampler.h"
#include "poly.h"

/* Writes the next point, and returns a byte of coins. That byte is also the first of the following
 * point's signs, so at most one point of a seed may ever be published. */
uint8_t ball_next(poly y[DIMENSION], poly scratch[DIMENSION], ball_sampler *sampler);

#endif
