/* SPDX-License-Identifier: MIT */
/* The number-theoretic transform, with the butterflies of Harvey, "Faster arithmetic for
 * number-theoretic transforms": values stay below 4Q < 2^32 going forward and below 2Q going back.
 *
 * The butterflies form a binary tree, in which node m uses twiddle m and has children 2m and
 * 2m + 1. Spans of 512 and more are done a layer at a time, the rest three layers at a time on
 * eight vectors. For spans of 4, 2 and 1 those vectors are transposed, and stay so.
 *
 * As psi^N = -1, the inverse of a node's twiddle is minus that of its mirror image in the same
 * layer. Lane order reverses the lanes so that this holds for whole vectors of twiddles too, and
 * one table serves both directions. */
#include "poly.h"
#include "pqrig_bounds.h"
#include "vector.h"
#include "vector_tables.h"

typedef struct {
    u32x8 value, quotient, odd_quotient;
} twiddle;

/* The odd lanes, moved to where a widening multiplication reads. */
INLINE u32x8 odd_lanes(u32x8 x) {
    return (u32x8)_mm256_shuffle_epi32((__m256i)x, 0xf5);
}

/* Four 64-bit products, of the even lanes. */
INLINE __m256i multiply_even(u32x8 x, u32x8 y) {
    return _mm256_mul_epu32((__m256i)x, (__m256i)y);
}

/* The high halves of the products of even and of odd lanes, back in their lanes. */
INLINE u32x8 high_halves(__m256i even, __m256i odd) {
    return (u32x8)_mm256_blend_epi32((__m256i)odd_lanes((u32x8)even), odd, 0xaa);
}

/* x w in [0, 2Q), for any x: the estimate of x w / Q falls short by less than 2. */
INLINE u32x8 multiply(u32x8 x, twiddle w) {
    u32x8 q = broadcast(Q);
    __asm__("" : "+x"(q)); /* or GCC would multiply by shifting and adding */
    const u32x8 estimate =
        high_halves(multiply_even(x, w.quotient), multiply_even(odd_lanes(x), w.odd_quotient));
    return x * w.value - estimate * q;
}

INLINE twiddle uniform_twiddle(uint32_t value, uint32_t quotient) {
    return (twiddle){broadcast(value), broadcast(quotient), broadcast(quotient)};
}

INLINE twiddle wide_twiddle(size_t node) {
    return uniform_twiddle(ntt_wide_twiddles[node], ntt_wide_quotients[node]);
}

/* The twiddle of a descendant of `root`. Roots from N/8 on stand for eight nodes, one a lane. */
INLINE twiddle twiddle_below(size_t root, int narrow, unsigned depth, unsigned branch) {
    if (!narrow)
        return wide_twiddle((root << depth) + branch);
    const size_t at = 7 * (root - N / 8) + LANES * ((1u << depth) - 1 + branch);
    const u32x8 quotient = *(const u32x8 *)(ntt_narrow_quotients + at);
    return (twiddle){*(const u32x8 *)(ntt_narrow_twiddles + at), quotient, odd_lanes(quotient)};
}

typedef struct {
    u32x8 left, right;
} pair;

INLINE pair forward_butterfly(u32x8 left, u32x8 right, twiddle w) {
    const u32x8 even = subtract_if_above(left, 2 * Q), odd = multiply(right, w);
    return (pair){even + odd, even + 2 * Q - odd};
}

INLINE pair inverse_butterfly(u32x8 left, u32x8 right, twiddle mirror) {
    return (pair){subtract_if_above(left + right, 2 * Q), multiply(right + 2 * Q - left, mirror)};
}

#define BUTTERFLY(direction, x, y, w)                                                              \
    do {                                                                                           \
        const pair result = direction##_butterfly(x, y, w);                                        \
        (x) = result.left;                                                                         \
        (y) = result.right;                                                                        \
    } while (0)

/* Three layers on x[0], x[stride], ..., x[7 stride]. */
INLINE void forward_subtree(u32x8 *x, size_t stride, size_t root, int narrow) {
    u32x8 x0 = x[0], x1 = x[stride], x2 = x[2 * stride], x3 = x[3 * stride];
    u32x8 x4 = x[4 * stride], x5 = x[5 * stride], x6 = x[6 * stride], x7 = x[7 * stride];
    const twiddle top = twiddle_below(root, narrow, 0, 0);
    BUTTERFLY(forward, x0, x4, top);
    BUTTERFLY(forward, x1, x5, top);
    BUTTERFLY(forward, x2, x6, top);
    BUTTERFLY(forward, x3, x7, top);
    const twiddle left = twiddle_below(root, narrow, 1, 0);
    BUTTERFLY(forward, x0, x2, left);
    BUTTERFLY(forward, x1, x3, left);
    const twiddle right = twiddle_below(root, narrow, 1, 1);
    BUTTERFLY(forward, x4, x6, right);
    BUTTERFLY(forward, x5, x7, right);
    BUTTERFLY(forward, x0, x1, twiddle_below(root, narrow, 2, 0));
    BUTTERFLY(forward, x2, x3, twiddle_below(root, narrow, 2, 1));
    BUTTERFLY(forward, x4, x5, twiddle_below(root, narrow, 2, 2));
    BUTTERFLY(forward, x6, x7, twiddle_below(root, narrow, 2, 3));
    x[0] = x0, x[stride] = x1, x[2 * stride] = x2, x[3 * stride] = x3;
    x[4 * stride] = x4, x[5 * stride] = x5, x[6 * stride] = x6, x[7 * stride] = x7;
}

INLINE void inverse_subtree(u32x8 *x, size_t stride, size_t mirror, int narrow) {
    u32x8 x0 = x[0], x1 = x[stride], x2 = x[2 * stride], x3 = x[3 * stride];
    u32x8 x4 = x[4 * stride], x5 = x[5 * stride], x6 = x[6 * stride], x7 = x[7 * stride];
    BUTTERFLY(inverse, x0, x1, twiddle_below(mirror, narrow, 2, 3));
    BUTTERFLY(inverse, x2, x3, twiddle_below(mirror, narrow, 2, 2));
    BUTTERFLY(inverse, x4, x5, twiddle_below(mirror, narrow, 2, 1));
    BUTTERFLY(inverse, x6, x7, twiddle_below(mirror, narrow, 2, 0));
    const twiddle left = twiddle_below(mirror, narrow, 1, 1);
    BUTTERFLY(inverse, x0, x2, left);
    BUTTERFLY(inverse, x1, x3, left);
    const twiddle right = twiddle_below(mirror, narrow, 1, 0);
    BUTTERFLY(inverse, x4, x6, right);
    BUTTERFLY(inverse, x5, x7, right);
    const twiddle top = twiddle_below(mirror, narrow, 0, 0);
    BUTTERFLY(inverse, x0, x4, top);
    BUTTERFLY(inverse, x1, x5, top);
    BUTTERFLY(inverse, x2, x6, top);
    BUTTERFLY(inverse, x3, x7, top);
    x[0] = x0, x[stride] = x1, x[2 * stride] = x2, x[3 * stride] = x3;
    x[4 * stride] = x4, x[5 * stride] = x5, x[6 * stride] = x6, x[7 * stride] = x7;
}

/* Transposes each block of eight vectors. A flip of 7 takes its rows, or leaves its columns, in
 * reverse order; a flip of 0 does not. */
static void transpose_blocks(u32x8 *x, size_t row_flip, size_t column_flip) {
    for (u32x8 *block = x; block < x + VECTORS; block += 8) {
        const quad upper = transpose_halves((quad){block[0 ^ row_flip], block[1 ^ row_flip],
                                                   block[2 ^ row_flip], block[3 ^ row_flip]});
        const quad lower = transpose_halves((quad){block[4 ^ row_flip], block[5 ^ row_flip],
                                                   block[6 ^ row_flip], block[7 ^ row_flip]});
        block[0 ^ column_flip] = low_128(upper.x0, lower.x0);
        block[1 ^ column_flip] = low_128(upper.x1, lower.x1);
        block[2 ^ column_flip] = low_128(upper.x2, lower.x2);
        block[3 ^ column_flip] = low_128(upper.x3, lower.x3);
        block[4 ^ column_flip] = high_128(upper.x0, lower.x0);
        block[5 ^ column_flip] = high_128(upper.x1, lower.x1);
        block[6 ^ column_flip] = high_128(upper.x2, lower.x2);
        block[7 ^ column_flip] = high_128(upper.x3, lower.x3);
    }
}

void poly_to_lane_order(poly *f_hat) {
    transpose_blocks((u32x8 *)f_hat, 7, 0);
}

void poly_ntt(poly *f_hat, const poly *f) {
    u32x8 *x = (u32x8 *)f_hat;
    for (size_t j = 0; j < VECTORS; j++)
        x[j] = ((const u32x8 *)f)[j] + Q;
    PQRIG_ASSERT_RANGE((const uint32_t *)x, N, 0, INT64_C(4) * Q - 1);

    for (size_t nodes = 1, span = VECTORS / 2; span >= 64; nodes *= 2, span /= 2) {
        for (size_t i = 0; i < nodes; i++) {
            const twiddle w = wide_twiddle(nodes + i);
            for (u32x8 *y = x + 2 * span * i, *end = y + span; y < end; y++)
                BUTTERFLY(forward, y[0], y[span], w);
        }
    }
    for (size_t j = 0; j < VECTORS / 8; j++)
        forward_subtree(x + j / 8 * 64 + j % 8, 8, N / 512 + j / 8, 0);
    for (size_t j = 0; j < VECTORS; j += 8)
        forward_subtree(x + j, 1, N / 64 + j / 8, 0);
    transpose_blocks(x, 0, 0);
    for (size_t j = 0; j < VECTORS; j += 8)
        forward_subtree(x + j, 1, N / 8 + j, 1);
    for (size_t j = 0; j < VECTORS; j++)
        x[j] = permute(x[j], 7 - LANE_NUMBERS);
    PQRIG_ASSERT_RANGE((const uint32_t *)x, N, 0, INT64_C(4) * Q - 1);
}

void poly_ntt_scaled(poly *f_scaled, const poly *f) {
    const uint32_t scale = (uint32_t)((((uint64_t)1 << 32) / N) % Q);
    const twiddle w = uniform_twiddle(scale, (uint32_t)(((uint64_t)scale << 32) / Q));
    u32x8 *x = (u32x8 *)f_scaled;
    poly_ntt(f_scaled, f);
    for (size_t j = 0; j < VECTORS; j++)
        x[j] = subtract_if_above(multiply(x[j], w), Q);
    PQRIG_ASSERT_RANGE(f_scaled->coeffs, N, 0, Q - 1);
}

/* The centred residue of x in [0, 2Q). */
INLINE u32x8 centre(u32x8 x) {
    return subtract_if_above(subtract_if_above(x, Q) + HALF_Q, Q) - HALF_Q;
}

/* N times the inverse transform. In: [0, 2Q). Out: centred. */
static void inverse_ntt(u32x8 *x) {
    PQRIG_ASSERT_RANGE((const int32_t *)x, N, 0, 2 * Q - 1);
    for (size_t j = 0; j < VECTORS; j += 8)
        inverse_subtree(x + j, 1, 2 * N / 8 - 8 - j, 1);
    transpose_blocks(x, 0, 7);
    for (size_t j = 0; j < VECTORS; j += 8)
        inverse_subtree(x + j, 1, 2 * N / 64 - 1 - j / 8, 0);
    for (size_t j = 0; j < VECTORS / 8; j++)
        inverse_subtree(x + j / 8 * 64 + j % 8, 8, 2 * N / 512 - 1 - j / 8, 0);

    for (size_t nodes = N / 1024, span = 64; nodes > 1; nodes /= 2, span *= 2) {
        for (size_t i = 0; i < nodes; i++) {
            const twiddle w = wide_twiddle(2 * nodes - 1 - i);
            for (u32x8 *y = x + 2 * span * i, *end = y + span; y < end; y++)
                BUTTERFLY(inverse, y[0], y[span], w);
        }
    }
    const twiddle w = wide_twiddle(1);
    for (size_t j = 0; j < VECTORS / 2; j++) {
        const pair result = inverse_butterfly(x[j], x[j + VECTORS / 2], w);
        x[j] = centre(result.left);
        x[j + VECTORS / 2] = centre(result.right);
    }
    PQRIG_ASSERT_ABS_LE((const int32_t *)x, N, HALF_Q);
}

/* p / 2^32 in (0, 2Q), for the products p < 2^32 Q of even and of odd lanes. */
INLINE u32x8 montgomery_reduce(__m256i even, __m256i odd) {
    const u32x8 q = broadcast(Q), inverse = broadcast(Q_INVERSE);
    even = _mm256_sub_epi32(even, multiply_even((u32x8)multiply_even((u32x8)even, inverse), q));
    odd = _mm256_sub_epi32(odd, multiply_even((u32x8)multiply_even((u32x8)odd, inverse), q));
    return high_halves(even, odd) + Q;
}

void poly_multiply(poly *product, const poly *a_hat, const poly *f_scaled) {
    PQRIG_ASSERT_RANGE(a_hat->coeffs, N, 0, Q - 1);
    u32x8 *x = (u32x8 *)product;
    for (size_t j = 0; j < VECTORS; j++) {
        const u32x8 a = ((const u32x8 *)a_hat)[j], f = ((const u32x8 *)f_scaled)[j];
        x[j] = montgomery_reduce(multiply_even(a, f), multiply_even(odd_lanes(a), odd_lanes(f)));
    }
    inverse_ntt(x);
}

void poly_multiply_add(poly *sum, const poly *a_hat, const poly *f_scaled, const poly *b_hat,
                       const poly *g_scaled) {
    PQRIG_ASSERT_RANGE(a_hat->coeffs, N, 0, Q - 1);
    PQRIG_ASSERT_RANGE((const uint32_t *)b_hat, N, 0, INT64_C(4) * Q - 1);
    _Static_assert(5ull * Q < 1ull << 32, "a f + b g < 5 Q^2 must be below 2^32 Q");
    u32x8 *x = (u32x8 *)sum;
    for (size_t j = 0; j < VECTORS; j++) {
        const u32x8 a = ((const u32x8 *)a_hat)[j], f = ((const u32x8 *)f_scaled)[j];
        const u32x8 b = ((const u32x8 *)b_hat)[j], g = ((const u32x8 *)g_scaled)[j];
        x[j] = montgomery_reduce(_mm256_add_epi64(multiply_even(a, f), multiply_even(b, g)),
                                 _mm256_add_epi64(multiply_even(odd_lanes(a), odd_lanes(f)),
                                                  multiply_even(odd_lanes(b), odd_lanes(g))));
    }
    inverse_ntt(x);
}
