/* SPDX-License-Identifier: MIT */
#include "matrix.h"

#include <stdlib.h>

#include "pqrig_wipe.h"

#define CACHE_LINE 64

static size_t bytes_of(matrix m) {
    return (m.rows * m.stride * sizeof(trits) / CACHE_LINE + 1) * CACHE_LINE; /* never 0 */
}

matrix zero_matrix(size_t rows, size_t columns) {
    matrix m = {NULL, rows, columns, CEILING(WORDS(columns), STRIP_WORDS) * STRIP_WORDS};
    m.words = aligned_alloc(CACHE_LINE, bytes_of(m));
    if (m.words)
        pqrig_wipe(m.words, bytes_of(m));
    return m;
}

void discard(matrix m) {
    if (m.words)
        pqrig_wipe(m.words, bytes_of(m));
    free(m.words);
}

/* Swaps the two off-diagonal quarters of every square, for squares of side 64, 32, ... 2. */
static void transpose_square(trits square[64]) {
    uint64_t left = UINT32_MAX;
#pragma GCC unroll 6
    for (unsigned half = 32; half > 0; half /= 2, left ^= left << half) {
        for (unsigned top = 0; top < 64; top += 2 * half) {
            for (trits *a = square + top, *b = a + half; a < square + top + half; a++, b++) {
                const trits change =
                    masked((trits){a->hi >> half ^ b->hi, a->lo >> half ^ b->lo}, left);
                *a = (trits){a->hi ^ change.hi << half, a->lo ^ change.lo << half};
                *b = (trits){b->hi ^ change.hi, b->lo ^ change.lo};
            }
        }
    }
}

matrix transposed(matrix m) {
    if (!m.words)
        return m;
    const matrix result = zero_matrix(m.columns, m.rows);
    for (size_t top = 0; result.words && top < m.rows; top += 64) {
        for (size_t left = 0; left < m.columns; left += 64) {
            trits square[64];
            for (size_t i = 0; i < 64; i++)
                square[i] = top + i < m.rows ? row_of(m, top + i)[left / 64] : ZERO_TRITS;
            transpose_square(square);
            for (size_t i = 0; i < 64 && left + i < m.columns; i++)
                row_of(result, left + i)[top / 64] = square[i];
        }
    }
    discard(m);
    return result;
}
