/* SPDX-License-Identifier: MIT */
#include "scale.h"
#include "vector.h"

/* The two roundings together are floor((r factor + 2^31 + 2^59 + 2^122) / 2^123). This adds up the
 * columns of 32 bits, and leaves the result in the high word. With r1 < 2^31 and f2 < 2^24, no sum
 * reaches 2^64. */
INLINE u64x4 scaled(u64x4 r0, u64x4 r1, const u64x4 f[FIXED_LIMBS]) {
    const u64x4 first = unsigned_product(r0, f[0]) + (UINT64_C(1) << 31);
    const u64x4 part = (first >> 32) + unsigned_product(r0, f[1]);
    const u64x4 second = (part & 0xffffffff) + unsigned_product(r1, f[0]) + (1 << (59 - 32));
    const u64x4 third =
        (part >> 32) + (second >> 32) + unsigned_product(r0, f[2]) + unsigned_product(r1, f[1]);
    const u64x4 fourth = (third >> 32) + unsigned_product(r1, f[2]) + (1 << (122 - 96));
    return fourth << (128 - 123);
}

void scale_poly(poly *y, const poly *low, const uint8_t signs[SIGN_BYTES], const fixed *factor) {
    const u32x8 lane_bits = {1, 2, 4, 8, 16, 32, 64, 128};
    u64x4 f[FIXED_LIMBS];
    for (unsigned i = 0; i < FIXED_LIMBS; i++)
        f[i] = (u64x4){0} + factor->limb[i];
    for (unsigned i = 0; i < VECTORS; i++) {
        const u32x8 r0 = ((const u32x8 *)low->at)[i], r1 = ((const u32x8 *)y->at)[i];
        const u32x8 magnitude =
            high_words(scaled((u64x4)r0, (u64x4)r1, f), scaled(odd_lanes(r0), odd_lanes(r1), f));
        const u32x8 negative = (u32x8)((splat(signs[i]) & lane_bits) == lane_bits);
        ((u32x8 *)y->at)[i] = (magnitude ^ negative) - negative;
    }
}
