/* SPDX-License-Identifier: MIT */
/* From a Gaussian vector to a point on the sphere. */
#ifndef HAETAE_SCALE_H
#define HAETAE_SCALE_H

#include "fixed.h"
#include "poly.h"

#define SIGN_BYTES (N / 8)

/* RADIUS / (2^13 sqrt(sum)), for the sum of the squares of all Gaussians. Out: below 2^88. */
fixed scale_factor(fixed sum);

/* Replaces the high word of each magnitude r by round(fixed_multiply(2^16 r, factor) / 2^63), and
 * negates it if its bit in `signs` is set. Out: |y| <= RADIUS < 2^28, as r^2 is part of the sum. */
void scale_poly(poly *y, const poly *low, const uint8_t signs[SIGN_BYTES], const fixed *factor);

#endif
