/* SPDX-License-Identifier: MIT */
/* Vectors of eight 32-bit lanes. */
#ifndef QTESLA_VECTOR_H
#define QTESLA_VECTOR_H

#include <stdint.h>

#include "avx2_intrinsics.h"
#include "params.h"

#define LANES   8
#define VECTORS (N / LANES) /* in a polynomial */

/* C's operators act on each lane, a scalar operand stands for eight copies, and a comparison gives
 * -1 or 0. The types may alias anything; unsigned lanes wrap around. */
typedef uint32_t u32x8 __attribute__((vector_size(32), may_alias));
typedef int32_t i32x8 __attribute__((vector_size(32), may_alias));

/* Under the address sanitizer, inlining everything would only multiply the time to compile. */
#ifdef __SANITIZE_ADDRESS__
#define INLINE static inline
#else
#define INLINE static inline __attribute__((always_inline))
#endif

#define LANE_NUMBERS ((u32x8){0, 1, 2, 3, 4, 5, 6, 7})

INLINE u32x8 load_unaligned(const void *from) {
    return (u32x8)_mm256_loadu_si256(from);
}

INLINE void store_unaligned(void *to, u32x8 x) {
    _mm256_storeu_si256(to, (__m256i)x);
}

INLINE u32x8 broadcast(uint32_t x) {
    return (u32x8)_mm256_set1_epi32((int)x);
}

/* Lane i of the result is lane index[i] mod 8 of x. */
INLINE u32x8 permute(u32x8 x, u32x8 index) {
    return (u32x8)_mm256_permutevar8x32_epi32((__m256i)x, (__m256i)index);
}

/* Unlike C's shifts, these give 0 for counts of 32 and more. */
INLINE u32x8 shift_left(u32x8 x, u32x8 count) {
    return (u32x8)_mm256_sllv_epi32((__m256i)x, (__m256i)count);
}

INLINE u32x8 shift_right(u32x8 x, u32x8 count) {
    return (u32x8)_mm256_srlv_epi32((__m256i)x, (__m256i)count);
}

/* x - bound where x >= bound, else x. */
INLINE u32x8 subtract_if_above(u32x8 x, uint32_t bound) {
    return (u32x8)_mm256_min_epu32((__m256i)x, (__m256i)(x - bound));
}

/* The low, or the high, 128 bits of x and then those of y. */
INLINE u32x8 low_128(u32x8 x, u32x8 y) {
    return (u32x8)_mm256_permute2x128_si256((__m256i)x, (__m256i)y, 0x20);
}

INLINE u32x8 high_128(u32x8 x, u32x8 y) {
    return (u32x8)_mm256_permute2x128_si256((__m256i)x, (__m256i)y, 0x31);
}

typedef struct {
    u32x8 x0, x1, x2, x3;
} quad;

/* Transposes the 4 by 4 matrix in the low halves of four vectors, and that in the high halves. */
INLINE quad transpose_halves(quad m) {
    const __m256i a = _mm256_unpacklo_epi32((__m256i)m.x0, (__m256i)m.x1);
    const __m256i b = _mm256_unpacklo_epi32((__m256i)m.x2, (__m256i)m.x3);
    const __m256i c = _mm256_unpackhi_epi32((__m256i)m.x0, (__m256i)m.x1);
    const __m256i d = _mm256_unpackhi_epi32((__m256i)m.x2, (__m256i)m.x3);
    return (quad){(u32x8)_mm256_unpacklo_epi64(a, b), (u32x8)_mm256_unpackhi_epi64(a, b),
                  (u32x8)_mm256_unpacklo_epi64(c, d), (u32x8)_mm256_unpackhi_epi64(c, d)};
}

/* Bit i is the top bit of lane i. */
INLINE unsigned top_bits(i32x8 x) {
    return (unsigned)_mm256_movemask_ps((__m256)x);
}

/* 1 if any lane is negative, else 0, without a branch. */
INLINE int any_negative(i32x8 x) {
    return (int)((top_bits(x) + 255) >> 8);
}

/* The 32 lanes of x, each in [-128, 127], as bytes in their order. */
INLINE u32x8 narrow_to_bytes(i32x8 x0, i32x8 x1, i32x8 x2, i32x8 x3) {
    const __m256i bytes = _mm256_packs_epi16(_mm256_packs_epi32((__m256i)x0, (__m256i)x1),
                                             _mm256_packs_epi32((__m256i)x2, (__m256i)x3));
    return permute((u32x8)bytes, (u32x8){0, 4, 1, 5, 2, 6, 3, 7});
}

/* The first eight fields of `width` <= 32 bits in x, each with stray bits above it. */
INLINE u32x8 spread_fields(u32x8 x, unsigned width) {
    const u32x8 word = LANE_NUMBERS * width / 32, bit = LANE_NUMBERS * width % 32;
    return shift_right(permute(x, word), bit) | shift_left(permute(x, word + 1), 32 - bit);
}

#endif
