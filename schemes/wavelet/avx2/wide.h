/* SPDX-License-Identifier: MIT */
/* Four words at once, one register for each plane. The matrix kernels are written on this type. */
#ifndef WAVE_WIDE_H
#define WAVE_WIDE_H

#include "avx2_intrinsics.h"
#include "trits.h"

#define WIDE_WORDS 4

/* The lanes hold words 0, 2, 1 and 3, since that order needs no shuffle across halves. */
typedef struct {
    __m256i hi, lo;
} wide;

DEFINE_ARITHMETIC(wide, wide_add, wide_subtract, wide_multiply)

INLINE __m256i load_bytes(const void *bytes) {
    return _mm256_loadu_si256(bytes);
}

INLINE wide wide_load(const trits *words) {
    const __m256i first = load_bytes(words), second = load_bytes(words + 2);
    return (wide){_mm256_unpacklo_epi64(first, second), _mm256_unpackhi_epi64(first, second)};
}

INLINE void wide_store(trits *words, wide value) {
    _mm256_storeu_si256((void *)words, _mm256_unpacklo_epi64(value.hi, value.lo));
    _mm256_storeu_si256((void *)(words + 2), _mm256_unpackhi_epi64(value.hi, value.lo));
}

/* The sum of its words. */
INLINE trits wide_fold(wide value) {
    value = wide_add(value, (wide){_mm256_permute4x64_epi64(value.hi, 0x4e),
                                   _mm256_permute4x64_epi64(value.lo, 0x4e)});
    return add((trits){(uint64_t)value.hi[0], (uint64_t)value.lo[0]},
               (trits){(uint64_t)value.hi[1], (uint64_t)value.lo[1]});
}

#endif
