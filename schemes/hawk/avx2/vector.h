/* SPDX-License-Identifier: MIT */
/* What the AVX2 kernels share. */
#ifndef HAWK_VECTOR_H
#define HAWK_VECTOR_H

#include <stddef.h>
#include <stdint.h>

#include "avx2_intrinsics.h"

typedef __m256i vector;

#define ALWAYS_INLINE inline __attribute__((always_inline))

static inline vector load(const void *from) {
    return _mm256_loadu_si256(from);
}

static inline void store(void *to, vector v) {
    _mm256_storeu_si256(to, v);
}

static inline __m128i load_half(const void *from) {
    return _mm_loadu_si128(from);
}

/* 4, 8, 16 or 32 bytes, repeated. */
static ALWAYS_INLINE vector load_repeated(const void *from, size_t bytes) {
    return bytes == 4    ? _mm256_broadcastd_epi32(_mm_loadu_si32(from))
           : bytes == 8  ? _mm256_broadcastq_epi64(_mm_loadl_epi64(from))
           : bytes == 16 ? _mm256_broadcastsi128_si256(load_half(from))
                         : load(from);
}

/* Interleaves the lanes of two vectors, which have `bytes` bytes each.
 *
 * This is how every transform here does its last layers. Once a layer has paired the lanes of two
 * neighbouring vectors, a zip lines up the next layer's pairs. Their blocks then take turns along
 * the vector, so the roots are a short run of the ordinary table, repeated. */
static ALWAYS_INLINE void zip(vector *a, vector *b, size_t bytes) {
    const vector low = bytes == 1   ? _mm256_unpacklo_epi8(*a, *b)
                       : bytes == 2 ? _mm256_unpacklo_epi16(*a, *b)
                                    : _mm256_unpacklo_epi32(*a, *b);
    const vector high = bytes == 1   ? _mm256_unpackhi_epi8(*a, *b)
                        : bytes == 2 ? _mm256_unpackhi_epi16(*a, *b)
                                     : _mm256_unpackhi_epi32(*a, *b);
    *a = _mm256_permute2x128_si256(low, high, 0x20);
    *b = _mm256_permute2x128_si256(low, high, 0x31);
}

/* Packing works within halves, and leaves the quarters in the order 0, 2, 1, 3. */
static inline vector in_order(vector packed) {
    return _mm256_permute4x64_epi64(packed, 0xd8);
}

static inline void unzip32(vector *a, vector *b) {
    const __m256 x = _mm256_castsi256_ps(*a), y = _mm256_castsi256_ps(*b);
    *a = in_order(_mm256_castps_si256(_mm256_shuffle_ps(x, y, 0x88)));
    *b = in_order(_mm256_castps_si256(_mm256_shuffle_ps(x, y, 0xdd)));
}

/* All ones in 16-bit lane i if bit i is set. */
static inline vector bits_to_masks(uint16_t bits) {
    const vector each = _mm256_setr_epi16(1, 2, 4, 8, 16, 32, 64, 128, 1 << 8, 1 << 9, 1 << 10,
                                          1 << 11, 1 << 12, 1 << 13, 1 << 14, INT16_MIN);
    return _mm256_cmpeq_epi16(_mm256_set1_epi16((int16_t)bits) & each, each);
}

/* Eight 64-bit numbers, one for each 32-bit lane. */
typedef struct {
    vector even, odd;
} wide;

static inline vector odd_lanes(vector a) {
    return _mm256_shuffle_epi32(a, 0xf5);
}

static inline wide wide_product(vector a, vector b) {
    return (wide){_mm256_mul_epi32(a, b), _mm256_mul_epi32(odd_lanes(a), odd_lanes(b))};
}

static inline wide wide_add(wide a, wide b) {
    return (wide){_mm256_add_epi64(a.even, b.even), _mm256_add_epi64(a.odd, b.odd)};
}

static inline wide wide_subtract(wide a, wide b) {
    return (wide){_mm256_sub_epi64(a.even, b.even), _mm256_sub_epi64(a.odd, b.odd)};
}

static inline vector high_words(wide a) {
    return _mm256_blend_epi32(odd_lanes(a.even), a.odd, 0xaa);
}

#endif
