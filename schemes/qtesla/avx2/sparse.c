/* SPDX-License-Identifier: MIT */
/* Products of a short polynomial with a challenge, in 16-bit lanes: a sum is at most 128 H. */
#include "poly.h"
#include "vector.h"

typedef int16_t i16x16 __attribute__((vector_size(32), may_alias));

/* f[0] and f[1] += the 16 lanes of x. */
INLINE void add_widened(i32x8 *f, i16x16 x) {
    f[0] += (i32x8)_mm256_cvtepi16_epi32(_mm256_castsi256_si128((__m256i)x));
    f[1] += (i32x8)_mm256_cvtepi16_epi32(_mm256_extracti128_si256((__m256i)x, 1));
}

void poly_add_short_product(poly *f, int sign, const int8_t g[N], const challenge *c) {
    /* In the sequence g, -g, g, the product x^p g starts at 2N - p and its negative at N - p. */
    _Alignas(32) int16_t sequence[3 * N];
    for (size_t j = 0; j < N; j += 16) {
        const i16x16 x = (i16x16)_mm256_cvtepi8_epi16(_mm_loadu_si128((const void *)(g + j)));
        *(i16x16 *)(sequence + j) = x;
        *(i16x16 *)(sequence + N + j) = -x;
        *(i16x16 *)(sequence + 2 * N + j) = x;
    }
    const int16_t *terms[H];
    for (size_t i = 0; i < H; i++)
        terms[i] = sequence + (c->sign[i] == sign ? 2 * N : N) - c->position[i];

    for (size_t j = 0; j < N; j += 64) {
        i16x16 sum0 = {0}, sum1 = {0}, sum2 = {0}, sum3 = {0};
#pragma GCC unroll 5
        for (size_t i = 0; i < H; i++) {
            sum0 += (i16x16)load_unaligned(terms[i] + j);
            sum1 += (i16x16)load_unaligned(terms[i] + j + 16);
            sum2 += (i16x16)load_unaligned(terms[i] + j + 32);
            sum3 += (i16x16)load_unaligned(terms[i] + j + 48);
        }
        i32x8 *out = (i32x8 *)(f->coeffs + j);
        add_widened(out, sum0);
        add_widened(out + 2, sum1);
        add_widened(out + 4, sum2);
        add_widened(out + 6, sum3);
    }
}
