/* SPDX-License-Identifier: MIT */
/* One row, added or subtracted. */
#ifndef WAVE_ROW_H
#define WAVE_ROW_H

#include "trits.h"

/* Both read the row once, in the order of its addresses. `words` is at least 1. */
void add_row(trits *sum, const trits *row, size_t words);
void subtract_row(trits *sum, const trits *row, size_t words);

/* With a factor of 0, the row is not read. */
INLINE void add_multiple(trits *sum, unsigned factor, const trits *row, size_t words) {
    if (factor == 1)
        add_row(sum, row, words);
    else if (factor == 2)
        subtract_row(sum, row, words);
}

#endif
