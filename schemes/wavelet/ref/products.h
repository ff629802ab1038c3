/* SPDX-License-Identifier: MIT */
/* Products of a vector and a matrix whose rows follow one another in memory. */
#ifndef WAVE_PRODUCTS_H
#define WAVE_PRODUCTS_H

#include "trits.h"

/* sum += x * matrix, for `count` <= N rows of `words` words. Rows where x is zero are not read. */
void add_rows(trits *sum, const trits *x, const trits *matrix, size_t count, size_t words);

/* out[i] = the dot product of x and the first `words` words of row i, for `count` rows that are
 * `stride` words apart. No branch or address depends on x or on the matrix. */
void dot_rows(uint8_t *out, const trits *x, const trits *matrix, size_t count, size_t words,
              size_t stride);

#endif
