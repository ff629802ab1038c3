/* SPDX-License-Identifier: MIT */
#include "keygen.h"

/* Entries are reduced only once a row is finished. Until then each earlier row adds at most 4 4. */
_Static_assert(4 + 16 * N <= UINT16_MAX, "no overflow");

typedef uint16_t entries __attribute__((vector_size(16))) IN_PLACE;

#define PER_VECTOR (sizeof(entries) / sizeof(uint16_t))

/* For a pivot row that is zero before `first`. */
static void add_pivot_row(uint16_t *row, uint16_t factor, const uint16_t *pivot_row, size_t first) {
    for (size_t k = first / PER_VECTOR; k < PADDED_N / PER_VECTOR; k++)
        ((entries *)row)[k] += factor * ((const entries *)pivot_row)[k];
}

/* Gaussian elimination, a row at a time. A finished row starts with -1, at its pivot. */
static bool has_full_rank(key_draft *draft, int p) {
    size_t pivots[N - 1];
    for (size_t i = 0; i < N - 1; i++) {
        uint16_t *row = draft->echelon[i];
        for (size_t k = 0; k < PADDED_N; k++)
            row[k] = k < N ? (uint16_t)((draft->key->basis[i][k] % p + p) % p) : 0;
        for (size_t j = 0; j < i; j++) {
            const uint16_t factor = (uint16_t)(row[pivots[j]] % p);
            if (factor != 0)
                add_pivot_row(row, factor, draft->echelon[j], pivots[j]);
        }

        size_t pivot = 0;
        while (row[pivot] % p == 0)
            if (++pivot == N)
                return false;
        int scale = 1;
        while (row[pivot] * scale % p != p - 1)
            scale++;
        for (size_t k = 0; k < N; k++)
            row[k] = (uint16_t)(row[k] * scale % p);
        pivots[i] = pivot;
    }
    return true;
}

bool passes_rank_screen(key_draft *draft) {
    return has_full_rank(draft, 2) && has_full_rank(draft, 3) && has_full_rank(draft, 5);
}
