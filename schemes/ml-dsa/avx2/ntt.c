/* SPDX-License-Identifier: MIT */
/* Each transform makes two passes over memory: the two layers that span the polynomial, and the six
 * within each quarter of it, which fills eight registers. T_q is in the standard's order, so that A
 * is used as it is sampled. */
#include "ntt.h"

#include "pqrig_bounds.h"
#include "zetas.h"

#define QUARTER (VECTORS / 4)

typedef struct {
    vector factor, even_fraction, odd_fraction;
} multiplier;

INLINE vector odd_lanes(vector x) {
    return _mm256_shuffle_epi32(x, _MM_SHUFFLE(3, 3, 1, 1));
}

/* The high words of the even lanes' products and the odd lanes', back in their places. */
INLINE vector high_words(vector even, vector odd) {
    return _mm256_blend_epi32(odd_lanes(even), odd, 0xaa);
}

INLINE multiplier in_all_lanes(twiddle z) {
    return (multiplier){splat(z.factor), splat(z.fraction), splat(z.fraction)};
}

INLINE multiplier by_lane(const lane_twiddles *z) {
    const vector fractions = load_unaligned(z->fractions);
    return (multiplier){load_unaligned(z->factors), fractions, odd_lanes(fractions)};
}

/* Barrett multiplication, with the quotient rounded down or to nearest. The result lies in [0, Q)
 * or [-Q/2, Q/2), give or take Q |x| / 2^33 for the error of the fraction. */
INLINE vector multiply(vector x, multiplier z, bool centred) {
    vector even = _mm256_mul_epi32(x, z.even_fraction);
    vector odd = _mm256_mul_epi32(odd_lanes(x), z.odd_fraction);
    if (centred) {
        const vector half = _mm256_set1_epi64x(INT64_C(1) << 31);
        even = _mm256_add_epi64(even, half);
        odd = _mm256_add_epi64(odd, half);
    }
    /* Hidden, or a compiler would multiply by Q in four slower steps. */
    vector q = splat(Q);
    __asm__("" : "+x"(q));
    return subtract(_mm256_mullo_epi32(x, z.factor), _mm256_mullo_epi32(high_words(even, odd), q));
}

INLINE void forward_butterfly(vector *a, vector *b, multiplier z) {
    const vector t = multiply(*b, z, false);
    *b = subtract(*a, t);
    *a = add(*a, t);
}

INLINE void inverse_butterfly(vector *a, vector *b, multiplier z) {
    const vector t = subtract(*b, *a);
    *a = add(*a, *b);
    *b = multiply(t, z, false);
}

/* Swaps a's second piece of `len` lanes for b's first, in every run of 2 len. It is its own
 * inverse, and puts the coefficients that a layer combines opposite each other. */
INLINE void swap_lanes(vector *a, vector *b, unsigned len) {
    const vector x = *a, y = *b;
    if (len == 4) {
        *a = _mm256_permute2x128_si256(x, y, 0x20);
        *b = _mm256_permute2x128_si256(x, y, 0x31);
    } else if (len == 2) {
        *a = _mm256_unpacklo_epi64(x, y);
        *b = _mm256_unpackhi_epi64(x, y);
    } else {
        *a = _mm256_blend_epi32(x, _mm256_slli_epi64(y, 32), 0xaa);
        *b = high_words(x, y);
    }
}

/* After swaps of 4, 2 and 1, a holds a pair's even coefficients and b its odd ones. */
INLINE void interleave(vector *a, vector *b) {
    const vector low = _mm256_unpacklo_epi32(*a, *b);
    *b = _mm256_unpackhi_epi32(*a, *b);
    *a = low;
    swap_lanes(a, b, 4);
}

INLINE void separate(vector *a, vector *b) {
    swap_lanes(a, b, 4);
    const __m256 x = _mm256_castsi256_ps(*a), y = _mm256_castsi256_ps(*b);
    *a = _mm256_castps_si256(_mm256_shuffle_ps(x, y, _MM_SHUFFLE(2, 0, 2, 0)));
    *b = _mm256_castps_si256(_mm256_shuffle_ps(x, y, _MM_SHUFFLE(3, 1, 3, 1)));
}

INLINE void load_strided(vector *x, unsigned count, const poly *w, unsigned first,
                         unsigned stride) {
    UNROLL
    for (unsigned i = 0; i < count; i++)
        x[i] = load(w, first + stride * i);
}

INLINE void store_strided(const vector *x, unsigned count, poly *w, unsigned first,
                          unsigned stride) {
    UNROLL
    for (unsigned i = 0; i < count; i++)
        store(w, first + stride * i, x[i]);
}

/* One layer over `count` vectors, combining those `span` apart. Blocks take their twiddle factors
 * from zetas[m] on: upwards in the forward transform, downwards in the inverse. */
INLINE void forward_layer(vector *x, unsigned count, unsigned span, unsigned m) {
    UNROLL
    for (unsigned i = 0; i < count; i++) {
        if (!(i & span))
            forward_butterfly(&x[i], &x[i + span],
                              in_all_lanes(zetas[m + (i >> __builtin_ctz(2 * span))]));
    }
}

INLINE void inverse_layer(vector *x, unsigned count, unsigned span, unsigned m) {
    UNROLL
    for (unsigned i = 0; i < count; i++) {
        if (!(i & span))
            inverse_butterfly(&x[i], &x[i + span],
                              in_all_lanes(zetas[m - (i >> __builtin_ctz(2 * span))]));
    }
}

/* Each layer adds less than 1.01 Q to the bound, so |w_hat| < 9.1 Q. */
void ntt(poly *w_hat, const poly *w) {
    PQRIG_ASSERT_ABS_LT(w->at, N, Q);
    vector x[QUARTER];
    for (unsigned column = 0; column < QUARTER; column++) {
        load_strided(x, 4, w, column, QUARTER);
        forward_layer(x, 4, 2, 1);
        forward_layer(x, 4, 1, 2);
        store_strided(x, 4, w_hat, column, QUARTER);
    }
    for (unsigned quarter = 0; quarter < 4; quarter++) {
        const unsigned first = QUARTER * quarter, m = 4 + quarter;
        load_strided(x, QUARTER, w_hat, first, 1);
        forward_layer(x, QUARTER, 4, m);
        forward_layer(x, QUARTER, 2, 2 * m);
        forward_layer(x, QUARTER, 1, 4 * m);
        UNROLL
        for (unsigned layer = 0; layer < 3; layer++) {
            UNROLL
            for (unsigned i = 0; i < QUARTER; i += 2) {
                swap_lanes(&x[i], &x[i + 1], 4 >> layer);
                forward_butterfly(&x[i], &x[i + 1],
                                  by_lane(&forward_lanes[(first + i) / 2][layer]));
            }
        }
        UNROLL
        for (unsigned i = 0; i < QUARTER; i += 2)
            interleave(&x[i], &x[i + 1]);
        store_strided(x, QUARTER, w_hat, first, 1);
    }
    PQRIG_ASSERT_ABS_LT(w_hat->at, N, 9.1 * Q);
}

/* Takes |w| < 0.79 Q. Sums at most double in each layer, so they stay below 203 Q < 2^31, and the
 * last products are within Q / 2 + 203 Q^2 / 2^33 < 0.7 Q. */
void inverse_ntt(poly *w) {
    PQRIG_ASSERT_ABS_LT(w->at, N, 0.79 * Q);
    vector x[QUARTER];
    for (unsigned quarter = 0; quarter < 4; quarter++) {
        const unsigned first = QUARTER * quarter, m = 8 - quarter;
        load_strided(x, QUARTER, w, first, 1);
        UNROLL
        for (unsigned i = 0; i < QUARTER; i += 2)
            separate(&x[i], &x[i + 1]);
        UNROLL
        for (unsigned layer = 0; layer < 3; layer++) {
            UNROLL
            for (unsigned i = 0; i < QUARTER; i += 2) {
                inverse_butterfly(&x[i], &x[i + 1],
                                  by_lane(&inverse_lanes[(first + i) / 2][2 - layer]));
                swap_lanes(&x[i], &x[i + 1], 1 << layer);
            }
        }
        inverse_layer(x, QUARTER, 1, 4 * m - 1);
        inverse_layer(x, QUARTER, 2, 2 * m - 1);
        inverse_layer(x, QUARTER, 4, m - 1);
        store_strided(x, QUARTER, w, first, 1);
    }
    for (unsigned column = 0; column < QUARTER; column++) {
        load_strided(x, 4, w, column, QUARTER);
        inverse_layer(x, 4, 1, 3);
        UNROLL
        for (unsigned i = 0; i < 2; i++) {
            const vector sum = add(x[i], x[i + 2]), difference = subtract(x[i + 2], x[i]);
            store(w, QUARTER * i + column, multiply(sum, in_all_lanes(final_scales[0]), true));
            store(w, QUARTER * (i + 2) + column,
                  multiply(difference, in_all_lanes(final_scales[1]), true));
        }
    }
    PQRIG_ASSERT_ABS_LT(w->at, N, 0.7 * Q);
}

/* In each 64-bit lane, x less the multiple of Q that has the same low word. */
INLINE vector clear_low_word(vector x) {
    return _mm256_sub_epi64(x, _mm256_mul_epi32(_mm256_mul_epi32(x, splat(Q_INVERSE)), splat(Q)));
}

/* Montgomery reduction divides by 2^32. The largest sum is under (7 + 9.1) 9.1 Q^2, which leaves
 * less than Q / 2 + 0.29 Q. */
INLINE void sum_products(poly *sum_hat, const poly *a_hat, const poly *b_hat, unsigned count) {
    for (unsigned i = 0; i < VECTORS; i++) {
        vector even = _mm256_setzero_si256(), odd = even;
        UNROLL
        for (unsigned j = 0; j < count; j++) {
            const vector a = load(&a_hat[j], i), b = load(&b_hat[j], i);
            even = _mm256_add_epi64(even, _mm256_mul_epi32(a, b));
            odd = _mm256_add_epi64(odd, _mm256_mul_epi32(odd_lanes(a), odd_lanes(b)));
        }
        store(sum_hat, i, high_words(clear_low_word(even), clear_low_word(odd)));
    }
}

void dot_product(poly *sum_hat, const poly *a_hat, const poly *b_hat, unsigned count) {
    PQRIG_ASSERT(count == 1 || count == L || count == L + 1);
    if (count == 1)
        sum_products(sum_hat, a_hat, b_hat, 1);
    else if (count == L)
        sum_products(sum_hat, a_hat, b_hat, L);
    else
        sum_products(sum_hat, a_hat, b_hat, L + 1);
    PQRIG_ASSERT_ABS_LT(sum_hat->at, N, 0.79 * Q);
}
