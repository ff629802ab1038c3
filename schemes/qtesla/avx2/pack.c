/* SPDX-License-Identifier: MIT */
/* Eight fields of `width` bits fill `width` bytes. They move as whole vectors that overlap the
 * next group's bytes, except for the last group, which must stay inside the buffer. */
#include "pack.h"

#include <string.h>

#include "pqrig_bounds.h"
#include "vector.h"

/* Eight fields side by side, then stray bits. As width >= 16, a word meets at most three. */
INLINE u32x8 join_fields(u32x8 x, unsigned width) {
    const u32x8 field = LANE_NUMBERS * 32 / width, bit = LANE_NUMBERS * 32 % width;
    x &= (1u << width) - 1;
    return shift_right(permute(x, field), bit) | shift_left(permute(x, field + 1), width - bit) |
           shift_left(permute(x, field + 2), 2 * width - bit);
}

INLINE void pack(uint8_t *out, const poly *f, unsigned width) {
    const u32x8 *x = (const u32x8 *)f;
    for (size_t j = 0; j < VECTORS - 1; j++, out += width)
        store_unaligned(out, join_fields(x[j], width));
    const u32x8 last = join_fields(x[VECTORS - 1], width);
    memcpy(out, &last, width);
}

INLINE u32x8 split_fields(u32x8 bytes, unsigned width, int is_signed) {
    const u32x8 x = spread_fields(bytes, width) << (32 - width);
    return is_signed ? (u32x8)((i32x8)x >> (32 - width)) : x >> (32 - width);
}

INLINE void unpack(poly *f, const uint8_t *in, unsigned width, int is_signed) {
    u32x8 *x = (u32x8 *)f;
    for (size_t j = 0; j < VECTORS - 1; j++, in += width)
        x[j] = split_fields(load_unaligned(in), width, is_signed);
    u32x8 last = {0};
    memcpy(&last, in, width);
    x[VECTORS - 1] = split_fields(last, width, is_signed);
}

void pack_t(uint8_t out[T_BYTES], const poly *t) {
    pack(out, t, Q_BITS);
}

void unpack_t(poly *t, const uint8_t in[T_BYTES]) {
    unpack(t, in, Q_BITS, 0);
    PQRIG_ASSERT_RANGE(t->coeffs, N, 0, (1 << Q_BITS) - 1);
}

void pack_z(uint8_t out[SIG_C_HASH], const poly *z) {
    PQRIG_ASSERT_RANGE(z->coeffs, N, -B - 1, B);
    pack(out, z, Z_BITS);
}

void unpack_z(poly *z, const uint8_t in[SIG_C_HASH]) {
    unpack(z, in, Z_BITS, 1);
    PQRIG_ASSERT_RANGE(z->coeffs, N, -B - 1, B);
}
