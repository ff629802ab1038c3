/* SPDX-License-Identifier: MIT */
#include "pqrig_bounds.h"
#include "products.h"

/* dot.S; `words` is at least 1. */
unsigned dot(const trits *x, const trits *y, size_t words);

void dot_rows(uint8_t *out, const trits *x, const trits *matrix, size_t count, size_t words,
              size_t stride) {
    PQRIG_ASSERT(words >= 1);
    for (size_t row = 0; row < count; row++)
        out[row] = (uint8_t)dot(x, matrix + row * stride, words);
    PQRIG_ASSERT_RANGE(out, count, 0, 2);
}
