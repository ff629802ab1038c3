/* SPDX-License-Identifier: MIT */
/* Rounding, and the tests that reject a signing attempt. Each test gathers the sign bits of
 * "bound - value" over the whole polynomial, so it shows nothing of where it failed. */
#include "poly.h"
#include "pqrig_bounds.h"
#include "vector.h"

#define HALF_STEP (1 << (D - 1))

INLINE i32x8 magnitude(i32x8 x) {
    return (i32x8)_mm256_abs_epi32((__m256i)x);
}

/* A tie rounds down, leaving low(x) = +2^(D-1). */
INLINE i32x8 high(i32x8 x) {
    return (x + (HALF_STEP - 1)) >> D;
}

void poly_high_bits(uint8_t out[N], const poly *v) {
    PQRIG_ASSERT_ABS_LE(v->coeffs, N, HALF_Q);
    const i32x8 *x = (const i32x8 *)v;
    for (size_t j = 0; j < VECTORS; j += 4) {
        store_unaligned(out + LANES * j, narrow_to_bytes(high(x[j]), high(x[j + 1]), high(x[j + 2]),
                                                         high(x[j + 3])));
    }
}

int z_is_rejected(const poly *z) {
    PQRIG_ASSERT_ABS_LT(z->coeffs, N, 1 << 30);
    i32x8 slack = {0};
    for (size_t j = 0; j < VECTORS; j++)
        slack |= B - L - magnitude(((const i32x8 *)z)[j]);
    return any_negative(slack);
}

int w_is_rejected(const poly *w) {
    PQRIG_ASSERT_ABS_LE(w->coeffs, N, Q);
    i32x8 slack = {0};
    for (size_t j = 0; j < VECTORS; j++) {
        /* Both tests are even functions, so the magnitude of the centred residue will do. */
        const i32x8 size = magnitude(((const i32x8 *)w)[j]);
        const i32x8 x = (i32x8)_mm256_min_epi32((__m256i)size, (__m256i)(Q - size));
        const i32x8 low = (i32x8)((u32x8)x << (32 - D)) >> (32 - D);
        slack |= (HALF_Q - L - 1 - x) | (HALF_STEP - L - 1 - magnitude(low));
    }
    return any_negative(slack);
}
