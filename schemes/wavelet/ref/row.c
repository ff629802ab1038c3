/* SPDX-License-Identifier: MIT */
#include "row.h"

#include "pqrig_bounds.h"

void add_row(trits *sum, const trits *row, size_t words) {
    PQRIG_ASSERT(words >= 1);
    for (size_t i = 0; i < words; i++)
        sum[i] = add(sum[i], row[i]);
}

void subtract_row(trits *sum, const trits *row, size_t words) {
    PQRIG_ASSERT(words >= 1);
    for (size_t i = 0; i < words; i++)
        sum[i] = subtract(sum[i], row[i]);
}
