/* SPDX-License-Identifier: MIT */
#ifndef SQUIRRELS_GAUSS_H
#define SQUIRRELS_GAUSS_H

#include "coins.h"
#include "params.h"

#define WIDTH_MIN (SIGMA / NORM_MAX)
#define WIDTH_MAX 1.8205

/* Entry k is 2^72 Pr(z > k), as its high and low 36 bits, for a z >= 0 that has the weights of a
 * Gaussian of deviation WIDTH_MAX. */
#define GAUSS_TAILS 18
extern const uint64_t gauss_tails[GAUSS_TAILS][2];

/* An integer z with probability proportional to exp(-(z - centre)^2 / (2 width^2)), for
 * |centre| < 2^51 and a width from WIDTH_MIN to WIDTH_MAX. The width is a standard deviation, not
 * its reciprocal. */
double sample_integer(coins *c, double centre, double width);

/* Independent standard normal deviates. */
void sample_normals(double x[N], coins *c);

#endif
