/* SPDX-License-Identifier: MIT */
/* The number-theoretic transform in 32-bit lanes, which are wide enough that no sum is reduced. */
#include "layers.h"
#include "pqrig_bounds.h"

typedef struct {
    u32x8 value;
    u64x4 even_quotient, odd_quotient;
} factor;

INLINE factor in_all_lanes(twiddle w) {
    return (factor){splat(w.value), (u64x4)splat(w.quotient), (u64x4)splat(w.quotient)};
}

INLINE factor by_lane(u32x8 value, u32x8 quotient) {
    return (factor){value, (u64x4)quotient, odd_lanes(quotient)};
}

INLINE u32x8 reversed(u32x8 x) {
    return (u32x8)_mm256_permutevar8x32_epi32((__m256i)x, _mm256_set_epi32(0, 1, 2, 3, 4, 5, 6, 7));
}

/* x w modulo Q, for |x| < 2^27. Without rounding, the result is in (-0.02 Q, 1.02 Q); with 2^31, it
 * is below 0.52 Q in magnitude. */
INLINE u32x8 times(u32x8 x, factor w, uint64_t rounding) {
    const u32x8 quotient = high_words(signed_product((u64x4)x, w.even_quotient) + rounding,
                                      signed_product(odd_lanes(x), w.odd_quotient) + rounding);
    return x * w.value - quotient * Q;
}

INLINE void forward(u32x8 *u, u32x8 *v, factor w) {
    const u32x8 t = times(*v, w, 0);
    *v = *u - t;
    *u += t;
}

INLINE void backward(u32x8 *u, u32x8 *v, factor w) {
    const u32x8 difference = *v - *u;
    *u += *v;
    *v = times(difference, w, 0);
}

/* Each of the eight layers adds less than 1.02 Q. */
void poly_ntt(poly *f) {
    PQRIG_ASSERT_ABS_LE(f->at, N, 1 << 15);
    u32x8(*const blocks)[LANES] = (u32x8(*)[LANES])f->at;
    for (unsigned i = 0; i < LANES; i++) {
        u32x8 x[BLOCKS] = {blocks[0][i], blocks[1][i], blocks[2][i], blocks[3][i]};
        forward(&x[0], &x[2], in_all_lanes(ntt_twiddles[1]));
        forward(&x[1], &x[3], in_all_lanes(ntt_twiddles[1]));
        forward(&x[0], &x[1], in_all_lanes(ntt_twiddles[2]));
        forward(&x[2], &x[3], in_all_lanes(ntt_twiddles[3]));
        UNROLLED for (unsigned block = 0; block < BLOCKS; block++) {
            blocks[block][i] = x[block];
        }
    }
    for (unsigned block = 0; block < BLOCKS; block++) {
        u32x8 *restrict const x = blocks[block];
        EACH_BUTTERFLY(depth, i) {
            const twiddle w = ntt_twiddles[wide_index(block, depth, branch(depth, i))];
            forward(x + upper(depth, i), x + lower(depth, i), in_all_lanes(w));
        }
        transpose(x);
        EACH_BUTTERFLY(depth, i) {
            const u32x8 *w = narrow_pair(ntt_lane_twiddles, block, depth, branch(depth, i));
            forward(x + upper(depth, i), x + lower(depth, i), by_lane(w[0], w[1]));
        }
        transpose(x);
    }
    PQRIG_ASSERT_ABS_LT(f->at, N, 1 << 20);
}

/* Each layer doubles the bound, up to 2^27. It reads its twiddles backwards, as the reference does:
 * from the mirrored block, branch and lane. */
void poly_inverse_ntt(poly *f) {
    PQRIG_ASSERT_ABS_LT(f->at, N, 1 << 19);
    u32x8(*const blocks)[LANES] = (u32x8(*)[LANES])f->at;
    for (unsigned block = 0; block < BLOCKS; block++) {
        const unsigned mirror = BLOCKS - 1 - block;
        u32x8 *restrict const x = blocks[block];
        transpose(x);
        EACH_BUTTERFLY(height, i) {
            const unsigned depth = 2 - height;
            const u32x8 *w = narrow_pair(ntt_lane_twiddles, mirror, depth, branch(depth, 3 - i));
            backward(x + upper(depth, i), x + lower(depth, i),
                     by_lane(reversed(w[0]), reversed(w[1])));
        }
        transpose(x);
        EACH_BUTTERFLY(height, i) {
            const unsigned depth = 2 - height;
            const twiddle w = ntt_twiddles[wide_index(mirror, depth, branch(depth, 3 - i))];
            backward(x + upper(depth, i), x + lower(depth, i), in_all_lanes(w));
        }
    }
    for (unsigned i = 0; i < LANES; i++) {
        u32x8 x[BLOCKS] = {blocks[0][i], blocks[1][i], blocks[2][i], blocks[3][i]};
        backward(&x[0], &x[1], in_all_lanes(ntt_twiddles[3]));
        backward(&x[2], &x[3], in_all_lanes(ntt_twiddles[2]));
        UNROLLED for (unsigned j = 0; j < 2; j++) {
            blocks[j][i] = times(x[j + 2] + x[j], in_all_lanes(ntt_scale), 1u << 31);
            blocks[j + 2][i] = times(x[j + 2] - x[j], in_all_lanes(ntt_scaled_root), 1u << 31);
        }
    }
    PQRIG_ASSERT_ABS_LT(f->at, N, 0.75 * Q);
}
