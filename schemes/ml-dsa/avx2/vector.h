/* SPDX-License-Identifier: MIT */
/* A polynomial as 32 vectors of eight coefficients. */
#ifndef ML_DSA_VECTOR_H
#define ML_DSA_VECTOR_H

#include "avx2_intrinsics.h"
#include "poly.h"

#define LANES   8
#define VECTORS (N / LANES)

/* For helpers whose arguments must become constants, or whose arrays must become registers. */
#define INLINE static inline __attribute__((always_inline))

typedef __m256i vector;

INLINE vector load(const poly *w, unsigned index) {
    return _mm256_load_si256((const vector *)w->at + index);
}

INLINE void store(poly *w, unsigned index, vector x) {
    _mm256_store_si256((vector *)w->at + index, x);
}

INLINE vector load_unaligned(const void *from) {
    return _mm256_loadu_si256(from);
}

INLINE vector widen_bytes(const int8_t from[LANES]) {
    return _mm256_cvtepi8_epi32(_mm_loadl_epi64((const __m128i *)from));
}

INLINE vector splat(int32_t x) {
    return _mm256_set1_epi32(x);
}

INLINE vector add(vector a, vector b) {
    return _mm256_add_epi32(a, b);
}

INLINE vector subtract(vector a, vector b) {
    return _mm256_sub_epi32(a, b);
}

/* The top bit of each lane. */
INLINE unsigned sign_bits(vector x) {
    return (unsigned)_mm256_movemask_ps(_mm256_castsi256_ps(x));
}

#endif
