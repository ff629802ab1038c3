/* SPDX-License-Identifier: MIT */
/* The base-3 digits of 32 bytes at once. */
#ifndef WAVE_DIGITS_H
#define WAVE_DIGITS_H

#include "packed.h"
#include "wide.h"

#define CHUNK_BYTES 32
#define CHUNK_TRITS (5 * CHUNK_BYTES)

/* A table of f(0) to f(15), looked up in each byte. An index with its top bit set gives 0. */
#define SIXTEEN(f)                                                                                 \
    f(0), f(1), f(2), f(3), f(4), f(5), f(6), f(7), f(8), f(9), f(10), f(11), f(12), f(13), f(14), \
        f(15)
#define LOOK_UP(f, index) _mm256_shuffle_epi8(_mm256_setr_epi8(SIXTEEN(f), SIXTEEN(f)), index)

/* The planes of a number below 27. An index from 16 up looks up its low four bits, so a second
 * table corrects the first. */
#define HI(x)             (((x) % 3 == 2) | ((x) / 3 % 3 == 2) << 1 | ((x) / 9 == 2) << 2)
#define LO(x)             (((x) % 3 != 0) | ((x) / 3 % 3 != 0) << 1 | ((x) / 9 != 0) << 2)
#define HI_FROM_16(x)     (HI(x) ^ HI((x) + 16))
#define LO_FROM_16(x)     (LO(x) ^ LO((x) + 16))
#define HI_TIMES_27(x)    (HI(x) << 3)
#define LO_TIMES_27(x)    (LO(x) << 3)
#define LEAST_27THS(x)    (16 * (x) / 27)
#define LEAST_MULTIPLE(x) (char)(27 * LEAST_27THS(x))

/* Each byte of each plane has that byte's five trits. Those of an invalid byte mean nothing. */
INLINE wide digits_of(__m256i bytes) {
    /* Division by 27: the high four bits give a quotient that is at most one too small. */
    const __m256i high = _mm256_srli_epi16(bytes, 4) & _mm256_set1_epi8(15);
    __m256i rest = _mm256_sub_epi8(bytes, LOOK_UP(LEAST_MULTIPLE, high));
    const __m256i over = _mm256_cmpgt_epi8(rest, _mm256_set1_epi8(26));
    const __m256i quotient = _mm256_sub_epi8(LOOK_UP(LEAST_27THS, high), over);
    rest = _mm256_sub_epi8(rest, over & _mm256_set1_epi8(27));
    const __m256i from_16 = _mm256_sub_epi8(rest, _mm256_set1_epi8(16));
    return (wide){
        LOOK_UP(HI, rest) ^ LOOK_UP(HI_FROM_16, from_16) ^ LOOK_UP(HI_TIMES_27, quotient),
        LOOK_UP(LO, rest) ^ LOOK_UP(LO_FROM_16, from_16) ^ LOOK_UP(LO_TIMES_27, quotient),
    };
}

/* Joins the five-bit fields of each lane into 40 bits. */
INLINE __m256i compacted(__m256i plane) {
    plane = _mm256_maddubs_epi16(plane, _mm256_set1_epi16(1 | 1 << (8 + 5)));
    plane = _mm256_madd_epi16(plane, _mm256_set1_epi32(1 | 1 << (16 + 10)));
    return (plane & _mm256_set1_epi64x(0xfffff)) |
           _mm256_slli_epi64(_mm256_srli_epi64(plane, 32), 20);
}

/* Lengthens a vector by CHUNK_TRITS. */
INLINE void append_digits(trits *v, size_t length, wide digits) {
    trits parts[WIDE_WORDS]; /* lanes 0, 2, 1 and 3 */
    wide_store(parts, (wide){compacted(digits.hi), compacted(digits.lo)});
    append(v, length, merged(parts[0], shifted_up(parts[2], 40)));
    append(v, length + 64,
           merged(merged(shifted_down(parts[2], 24), shifted_up(parts[1], 16)),
                  shifted_up(parts[3], 56)));
    append(v, length + 128, shifted_down(parts[3], 8));
}

INLINE bool are_valid(__m256i bytes) {
    const __m256i excess = _mm256_subs_epu8(bytes, _mm256_set1_epi8((char)(PACKED_LIMIT - 1)));
    return _mm256_testz_si256(excess, excess);
}

#endif
