/* SPDX-License-Identifier: MIT */
#include "products.h"

#include "params.h"
#include "vector.h"

#define COLUMNS (N - 1)
#define BODY    (COLUMNS - COLUMNS % WORDS_PER_VECTOR)
#define GROUP   4 /* rows that share each load of x */

#define INLINE static inline __attribute__((always_inline))

INLINE void accumulate(__m256i *sums, size_t rows, const word *first, size_t stride, __m256i x) {
    const __m256i odd_x = odd_words(x);
#pragma GCC unroll 4
    for (size_t j = 0; j < rows; j++) {
        const __m256i v = load_words(first + j * stride);
        const __m256i even = _mm256_mul_epu32(v, x), odd = _mm256_mul_epu32(odd_words(v), odd_x);
        sums[j] = _mm256_add_epi64(sums[j], _mm256_add_epi64(even, odd));
    }
}

INLINE void multiply_rows(uint64_t *sums, size_t rows, const word *first, size_t stride,
                          const uint32_t *x) {
    __m256i parts[GROUP] = {0};
    for (size_t i = 0; i < BODY; i += WORDS_PER_VECTOR)
        accumulate(parts, rows, first + i, stride, load_words(x + i));

    /* The last vector ends with the row, and what it has in common with the one before is masked.
     */
    const size_t last = COLUMNS - WORDS_PER_VECTOR;
    const __m256i is_new = _mm256_cmpgt_epi32(_mm256_setr_epi32(1, 2, 3, 4, 5, 6, 7, 8),
                                              _mm256_set1_epi32(BODY - last));
    accumulate(parts, rows, first + last, stride, _mm256_and_si256(load_words(x + last), is_new));

#pragma GCC unroll 4
    for (size_t j = 0; j < rows; j++) {
        const __m128i pair =
            _mm_add_epi64(_mm256_castsi256_si128(parts[j]), _mm256_extracti128_si256(parts[j], 1));
        sums[j] = (uint64_t)_mm_cvtsi128_si64(pair) + (uint64_t)_mm_extract_epi64(pair, 1);
    }
}

void unsigned_products(uint64_t *sums, const key_rows *key, const uint32_t *x) {
    size_t j = 0;
    for (; j + GROUP <= key->rows; j += GROUP)
        multiply_rows(sums + j, GROUP, key->first + j * key->stride, key->stride, x);
    for (; j < key->rows; j++)
        multiply_rows(sums + j, 1, key->first + j * key->stride, key->stride, x);
}
