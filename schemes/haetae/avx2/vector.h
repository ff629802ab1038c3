/* SPDX-License-Identifier: MIT */
/* Vectors of 256 bits. C's operators act on each lane, a scalar stands for a copy in every lane,
 * and a comparison gives -1 or 0. */
#ifndef HAETAE_VECTOR_H
#define HAETAE_VECTOR_H

#include <stdint.h>

#include "avx2_intrinsics.h"
#include "poly.h"

#define LANES   8
#define VECTORS (N / LANES) /* in a polynomial */

typedef uint8_t u8x32 __attribute__((vector_size(32), may_alias));
typedef int16_t i16x16 __attribute__((vector_size(32), may_alias));
typedef uint16_t u16x16 __attribute__((vector_size(32), may_alias));
typedef int32_t i32x8 __attribute__((vector_size(32), may_alias));
typedef uint32_t u32x8 __attribute__((vector_size(32), may_alias));
typedef int64_t i64x4 __attribute__((vector_size(32), may_alias));
typedef uint64_t u64x4 __attribute__((vector_size(32), may_alias));

/* Unrolling keeps arrays of vectors in registers. Under a sanitizer it would only slow the build.
 */
#ifdef __SANITIZE_ADDRESS__
#define INLINE static inline
#define UNROLLED
#else
#define INLINE   static inline __attribute__((always_inline))
#define UNROLLED _Pragma("GCC unroll 8")
#endif

INLINE u32x8 splat(int32_t x) {
    return (u32x8)_mm256_set1_epi32(x);
}

/* Products of the low 32 bits of each 64-bit lane. */
INLINE u64x4 unsigned_product(u64x4 x, u64x4 y) {
    return (u64x4)_mm256_mul_epu32((__m256i)x, (__m256i)y);
}

INLINE u64x4 signed_product(u64x4 x, u64x4 y) {
    return (u64x4)_mm256_mul_epi32((__m256i)x, (__m256i)y);
}

/* Brings the odd 32-bit lanes to where those products read them. */
INLINE u64x4 odd_lanes(u32x8 x) {
    return (u64x4)_mm256_shuffle_epi32((__m256i)x, 0xf5);
}

/* The way back: the high 32 bits of each result, in the order of the lanes that they came from. */
INLINE u32x8 high_words(u64x4 even, u64x4 odd) {
    return (u32x8)_mm256_blend_epi32((__m256i)odd_lanes((u32x8)even), (__m256i)odd, 0xaa);
}

#endif
