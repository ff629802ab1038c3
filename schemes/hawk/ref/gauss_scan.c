/* SPDX-License-Identifier: MIT */
#include "gauss.h"

/* Every row is read. The borrow out of each subtraction says whether the number is below it. */
static uint32_t rank_of(uint64_t low, uint32_t top) {
    uint32_t rank = 0;
    for (const gauss_row *row = gauss_table; row < gauss_table + GAUSS_ROWS; row++) {
        const uint32_t borrow = (low - ((uint64_t)row->middle << 32 | row->low)) >> 63;
        rank += (top - row->top - borrow) >> 31;
    }
    return rank;
}

void gauss_ranks(uint8_t *ranks, const gauss_group groups[BATCH_GROUPS]) {
    for (size_t i = 0; i < BATCH_GROUPS; i++) {
        for (size_t k = 0; k < 4; k++) {
            const uint64_t word = groups[i].low[k];
            const uint32_t rank = rank_of(word & INT64_MAX, groups[i].top[k] & INT16_MAX);
            ranks[GROUP_STRIDE * i + k] = (uint8_t)(rank | word >> 63 << 7);
        }
    }
}

uint32_t gauss_from_ranks(small_pair *x, const binary_pair *t) {
    uint32_t norm = 0;
    for (size_t half = 0; half < 2; half++) {
        for (size_t i = 0; i < N; i++) {
            const int32_t rank = x->half[half][i] & INT8_MAX, sign = x->half[half][i] >> 7;
            const int32_t size = rank + ((rank ^ (int32_t)(t->half[half][i / 32] >> i % 32)) & 1);
            x->half[half][i] = (int8_t)((size ^ sign) - sign);
            norm += (uint32_t)(size * size);
        }
    }
    return norm;
}
