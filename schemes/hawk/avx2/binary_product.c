/* SPDX-License-Identifier: MIT */
#include "binary.h"
#include "vector.h"

#include <wmmintrin.h>

#define BLOCKS (N / 128)

/* Schoolbook, on blocks of 128 bits. A column's three parts are summed before they are shifted. */
void add_binary_products(binary_pair *t, const binary_pair *a, const uint32_t h[BINARY_WORDS]) {
    for (size_t half = 0; half < 2; half++) {
        for (size_t column = 0; column < BLOCKS; column++) {
            __m128i low = _mm_setzero_si128(), middle = low, high = low;
            for (size_t j = 0; j < BLOCKS; j++) {
                const __m128i x = load_half(&a->half[half][4 * ((column - j) % BLOCKS)]);
                const __m128i y = load_half(&h[4 * j]);
                low ^= _mm_clmulepi64_si128(x, y, 0x00);
                middle ^= _mm_clmulepi64_si128(x, y, 0x01) ^ _mm_clmulepi64_si128(x, y, 0x10);
                high ^= _mm_clmulepi64_si128(x, y, 0x11);
            }
            void *here = &t->half[half][4 * column];
            void *next = &t->half[half][4 * ((column + 1) % BLOCKS)];
            _mm_storeu_si128(here, load_half(here) ^ low ^ _mm_slli_si128(middle, 8));
            _mm_storeu_si128(next, load_half(next) ^ high ^ _mm_srli_si128(middle, 8));
        }
    }
}
