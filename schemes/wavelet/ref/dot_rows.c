/* SPDX-License-Identifier: MIT */
#include "products.h"
#include "wide.h"

#define TOGETHER 3 /* rows that share the loads of x, and hide each other's latency */

/* The sum of a word's trits, by halving: a remainder modulo 3 might be compiled to a division. */
INLINE uint8_t sum_of_trits(trits word) {
    for (unsigned places = 32; places > 0; places /= 2)
        word = add(word, shifted_down(word, places));
    return (uint8_t)trit_of(word, 0);
}

INLINE void dot_some(uint8_t *out, const trits *x, const trits *matrix, size_t count, size_t words,
                     size_t stride) {
    const size_t whole = words - words % WIDE_WORDS;
    wide sums[TOGETHER] = {0};
    for (size_t i = 0; i < whole; i += WIDE_WORDS) {
        const wide factor = wide_load(x + i);
        for (size_t row = 0; row < count; row++)
            sums[row] =
                wide_add(sums[row], wide_multiply(factor, wide_load(matrix + row * stride + i)));
    }
    for (size_t row = 0; row < count; row++) {
        trits sum = wide_fold(sums[row]);
        for (size_t i = whole; i < words; i++)
            sum = add(sum, multiply(x[i], matrix[row * stride + i]));
        out[row] = sum_of_trits(sum);
    }
}

void dot_rows(uint8_t *out, const trits *x, const trits *matrix, size_t count, size_t words,
              size_t stride) {
    size_t row = 0;
    for (; row + TOGETHER <= count; row += TOGETHER)
        dot_some(out + row, x, matrix + row * stride, TOGETHER, words, stride);
    for (; row < count; row++)
        dot_some(out + row, x, matrix + row * stride, 1, words, stride);
}
