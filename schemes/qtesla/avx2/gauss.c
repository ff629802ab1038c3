/* SPDX-License-Identifier: MIT */
/* The Gaussian sampler, and the test that its output must pass. Both scan everything, always. */
#include "pqrig_bounds.h"
#include "pqrig_ct.h"
#include "sample.h"
#include "tables.h"
#include "vector.h"

#define STREAM_BYTES (GAUSS_BYTES / GAUSS_STREAMS)

void gauss_jobs(shake_job jobs[GAUSS_STREAMS], uint8_t bytes[GAUSS_BYTES],
                const uint8_t seed[SEED_BYTES], unsigned nonce) {
    for (unsigned i = 0; i < GAUSS_STREAMS; i++, bytes += STREAM_BYTES)
        jobs[i] =
            (shake_job){bytes, STREAM_BYTES, seed, SEED_BYTES, XOF_RATE, stream_tag(nonce, i)};
}

/* Word l of eight samples in x_l, the most significant first. */
INLINE quad load_words(const uint8_t *bytes) {
    const u32x8 a = load_unaligned(bytes), b = load_unaligned(bytes + 32);
#if CDT_LIMBS == 2
    const u32x8 even_then_odd = {0, 2, 4, 6, 1, 3, 5, 7};
    const u32x8 first = permute(a, even_then_odd), second = permute(b, even_then_odd);
    return (quad){.x0 = low_128(first, second), .x1 = high_128(first, second)};
#else
    const u32x8 c = load_unaligned(bytes + 64), d = load_unaligned(bytes + 96);
    return transpose_halves((quad){low_128(a, c), high_128(a, c), low_128(b, d), high_128(b, d)});
#endif
}

/* One limb of the comparison that the known-answer files fix (see the portable code): -1 where
 * limb + borrow < bound, with the borrow given as -1 or 0. Limb and bound both come less 1, so that
 * the sum cannot overflow. */
INLINE i32x8 below(i32x8 limb, i32x8 borrow, int32_t bound) {
    i32x8 result = limb - borrow < bound;
    __asm__("" : "+x"(result)); /* or GCC would replace the next subtraction by a slower blend */
    return result;
}

INLINE u32x8 limb_less_one(u32x8 word) {
    return (word & 0x7fffffff) - 1;
}

INLINE quad limbs_less_one(quad words) {
    return (quad){limb_less_one(words.x0), limb_less_one(words.x1), limb_less_one(words.x2),
                  limb_less_one(words.x3)};
}

INLINE i32x8 below_row(quad limbs, const int32_t *row) {
    i32x8 borrow = {0};
    if (CDT_LIMBS == 4)
        borrow = below((i32x8)limbs.x2, below((i32x8)limbs.x3, borrow, row[3]), row[2]);
    return below((i32x8)limbs.x0, below((i32x8)limbs.x1, borrow, row[1]), row[0]);
}

/* The coefficient, from minus the number of rows that its sample is below. */
INLINE i32x8 coefficient(i32x8 minus_rows, u32x8 first_word) {
    const i32x8 negate = (i32x8)first_word >> 31;
    return ((CDT_ROWS - 1 + minus_rows) ^ negate) - negate;
}

/* Two vectors share each row's loads. */
static void sixteen_coefficients(i32x8 out[2], const uint8_t *bytes, const int32_t *bounds) {
    const quad words0 = load_words(bytes), words1 = load_words(bytes + 4 * CDT_LIMBS * LANES);
    const quad limbs0 = limbs_less_one(words0), limbs1 = limbs_less_one(words1);
    i32x8 sum0 = {0}, sum1 = {0};
    for (size_t row = 1; row < CDT_ROWS; row++) {
        sum0 += below_row(limbs0, bounds + row * CDT_LIMBS);
        sum1 += below_row(limbs1, bounds + row * CDT_LIMBS);
    }
    out[0] = coefficient(sum0, words0.x0);
    out[1] = coefficient(sum1, words1.x0);
}

void gauss_decode(int8_t f[N], const uint8_t bytes[GAUSS_BYTES]) {
    int32_t bounds[CDT_ROWS * CDT_LIMBS];
    for (size_t i = 0; i < CDT_ROWS * CDT_LIMBS; i++)
        bounds[i] = (int32_t)gauss_cdt[i / CDT_LIMBS][i % CDT_LIMBS] - 1;

    for (size_t j = 0; j < N; j += 4 * LANES) {
        i32x8 x[4];
        for (size_t i = 0; i < 4; i += 2)
            sixteen_coefficients(x + i, bytes + 4 * CDT_LIMBS * (j + LANES * i), bounds);
        store_unaligned(f + j, narrow_to_bytes(x[0], x[1], x[2], x[3]));
    }
    PQRIG_ASSERT_ABS_LT(f, N, CDT_ROWS);
}

/* The sum of four small 64-bit lanes. */
static int32_t sum_of_quarters(__m256i four) {
    const __m128i two =
        _mm_add_epi32(_mm256_castsi256_si128(four), _mm256_extracti128_si256(four, 1));
    return _mm_cvtsi128_si32(two) + _mm_extract_epi32(two, 2);
}

INLINE __m256i magnitudes(const int8_t *f) {
    return _mm256_abs_epi8((__m256i)load_unaligned(f));
}

/* How many magnitudes exceed t < 128. A byte counts at most N/32 <= 64 of them. */
static int32_t count_above(const int8_t f[N], int32_t t) {
    const __m256i threshold = _mm256_set1_epi8((char)t);
    __m256i counts = _mm256_setzero_si256();
#pragma GCC unroll 4
    for (size_t j = 0; j < N; j += 32)
        counts = _mm256_sub_epi8(counts, _mm256_cmpgt_epi8(magnitudes(f + j), threshold));
    return sum_of_quarters(_mm256_sad_epu8(counts, _mm256_setzero_si256()));
}

/* By how much, in all, the magnitudes exceed t. */
static int32_t excess_over(const int8_t f[N], int32_t t) {
    const __m256i threshold = _mm256_set1_epi8((char)t);
    __m256i sums = _mm256_setzero_si256();
#pragma GCC unroll 4
    for (size_t j = 0; j < N; j += 32) {
        const __m256i excess = _mm256_subs_epu8(magnitudes(f + j), threshold);
        sums = _mm256_add_epi32(sums, _mm256_sad_epu8(excess, _mm256_setzero_si256()));
    }
    return sum_of_quarters(sums);
}

/* No sorting is needed: with t the H-th largest magnitude, the H largest sum to H t plus the excess
 * over t. That t is the greatest that H magnitudes reach, and is found a bit at a time. */
int is_small(const int8_t f[N]) {
    PQRIG_ASSERT_ABS_LT(f, N, CDT_ROWS);
    int32_t t = 0;
    for (int32_t bit = 64; bit > 0; bit >>= 1)
        t += bit & pqrig_negative_mask(H - 1 - count_above(f, t + bit - 1));
    return 1 + pqrig_negative_mask(L - H * t - excess_over(f, t));
}
