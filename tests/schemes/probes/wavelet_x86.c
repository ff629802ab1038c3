/* Switches that spoil Wavelet's signer, and an entry to its elimination. */
#include <stdlib.h>
#include <string.h>

#include "laws.h"
#include "matrix.h"
#include "stream.h"

int64_t always_accept, biased_samples, allocations_left = -1, allocations_held;

bool __real_accepts_t(unsigned t, const uniform128 *drawn);
bool __real_accepts_z(unsigned t, unsigned z, const uniform128 *drawn);
void __real_draw_sample(uint16_t *items, size_t count, size_t wanted, stream *coins);
void *__real_aligned_alloc(size_t alignment, size_t size);
void __real_free(void *block);

bool __wrap_accepts_t(unsigned t, const uniform128 *drawn) {
    return always_accept || __real_accepts_t(t, drawn);
}

bool __wrap_accepts_z(unsigned t, unsigned z, const uniform128 *drawn) {
    return always_accept || __real_accepts_z(t, z, drawn);
}

void __wrap_draw_sample(uint16_t *items, size_t count, size_t wanted, stream *coins) {
    __real_draw_sample(items, biased_samples ? (count + wanted) / 2 : count, wanted, coins);
}

void *__wrap_aligned_alloc(size_t alignment, size_t size) {
    if (allocations_left-- == 0)
        return NULL;
    allocations_held++;
    return __real_aligned_alloc(alignment, size);
}

void *__wrap_malloc(size_t size) {
    return __wrap_aligned_alloc(8, CEILING(size, 8) * 8);
}

void __wrap_free(void *block) {
    allocations_held -= block != NULL;
    __real_free(block);
}

/* Reduces a matrix whose rows follow one another, by way of two transpositions. */
int reduce(trits *words, size_t rows, size_t columns, reduction goal, uint16_t *pivots) {
    const size_t width = WORDS(columns);
    matrix m = zero_matrix(rows, columns);
    for (size_t i = 0; i < rows; i++)
        memcpy(row_of(m, i), words + i * width, width * sizeof *words);
    m = transposed(transposed(m));
    const int rank = eliminate(m, width, goal, pivots);
    for (size_t i = 0; i < rows; i++)
        memcpy(words + i * width, row_of(m, i), width * sizeof *words);
    discard(m);
    return rank;
}
