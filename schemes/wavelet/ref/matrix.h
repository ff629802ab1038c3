/* SPDX-License-Identifier: MIT */
/* Matrices on the heap, for key generation and signing. Time depends on their contents. */
#ifndef WAVE_MATRIX_H
#define WAVE_MATRIX_H

#include "wide.h"

/* Elimination works on this many registers of each row at once, so rows are whole strips. */
#define STRIP_WIDES 3
#define STRIP_WORDS (STRIP_WIDES * WIDE_WORDS)

typedef struct {
    trits *words; /* null if there was no memory */
    size_t rows, columns, stride;
} matrix;

INLINE trits *row_of(matrix m, size_t row) {
    return m.words + row * m.stride;
}

matrix zero_matrix(size_t rows, size_t columns);

/* Wipes and frees it, if it has words. */
void discard(matrix m);

/* Discards its argument. If that has no words, nor has the result. */
matrix transposed(matrix m);

typedef enum { PIVOTS_ONLY, FULLY_REDUCED } reduction;

/* Gauss-Jordan elimination, which seeks pivots from the left in the first `words` words of at most
 * R rows. Lists their columns, in order, and returns their number; or -1 if there was no memory. */
int eliminate(matrix m, size_t words, reduction goal, uint16_t *pivots);

#endif
