/* SPDX-License-Identifier: MIT */
/* Short vectors from seeds. */
#ifndef HAWK_SAMPLE_H
#define HAWK_SAMPLE_H

#include <stdint.h>

#include "binary.h"

/* Each coefficient is the number of ones among FG_COINS bits, less FG_COINS / 2. */
void expand_fg(small_pair *fg, const uint8_t seed[SEED_BYTES]);

#define X_SEED_BYTES (DIGEST_BYTES + SEED_BYTES + 4 + X_COINS_BYTES)

/* Draws x from the discrete Gaussian on the vectors that are t modulo 2, with |x[i]| <= 26.
 * Returns its squared length. */
uint32_t sample_x(small_pair *x, const binary_pair *t, const uint8_t seed[X_SEED_BYTES]);

#endif
