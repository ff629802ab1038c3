/* SPDX-License-Identifier: MIT */
#include "pqrig_bounds.h"
#include "products.h"
#include "row.h"

void add_rows(trits *sum, const trits *x, const trits *matrix, size_t count, size_t words) {
    PQRIG_ASSERT(count <= N);
    for (size_t i = 0; i < count; i++)
        add_multiple(sum, trit_at(x, i), matrix + i * words, words);
}
