/* SPDX-License-Identifier: MIT */
/* Products of 32-bit words come four at a time, from the even words of a vector. */
#ifndef SQUIRRELS_VECTOR_H
#define SQUIRRELS_VECTOR_H

#include "avx2_intrinsics.h"

#define WORDS_PER_VECTOR 8

/* GCC would load again for each use, which is slow across cache lines. */
static inline __m256i load_words(const void *words) {
    __m256i x = _mm256_loadu_si256(words);
    __asm__("" : "+x"(x));
    return x;
}

/* Brings the odd words to the even places. */
static inline __m256i odd_words(__m256i x) {
    return _mm256_shuffle_epi32(x, 0xf5);
}

/* The high halves of products of the even words and of the odd words, back in order. */
static inline __m256i high_halves(__m256i even, __m256i odd) {
    return _mm256_blend_epi32(odd_words(even), odd, 0xaa);
}

#endif
