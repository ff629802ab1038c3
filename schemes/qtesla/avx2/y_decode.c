/* SPDX-License-Identifier: MIT */
/* ySampler when it drops no candidate, as in all but one attempt in a thousand or fewer. */
#include "crypto_declassify.h"
#include "pqrig_bounds.h"
#include "sample.h"
#include "vector.h"

shake_job y_job(uint8_t bytes[Y_BYTES], const uint8_t seed[SEED_BYTES], unsigned nonce) {
    return (shake_job){bytes, Y_BYTES, seed, SEED_BYTES, XOF_RATE, stream_tag(nonce, 0)};
}

INLINE i32x8 candidates(u32x8 bytes) {
    return (i32x8)(spread_fields(bytes, 24) & ((1u << Z_BITS) - 1)) - B;
}

void y_decode(poly *y, const uint8_t bytes[Y_BYTES], const uint8_t seed[SEED_BYTES],
              unsigned nonce) {
    i32x8 *x = (i32x8 *)y;
    for (size_t j = 0; j < VECTORS - 1; j++)
        x[j] = candidates(load_unaligned(bytes + 24 * j));
    /* The last load ends with the buffer, so it starts two words early. */
    x[VECTORS - 1] = candidates(permute(load_unaligned(bytes + Y_BYTES - 32), LANE_NUMBERS + 2));

    i32x8 slack = {0};
    for (size_t j = 0; j < VECTORS; j++)
        slack |= B - x[j];
    int dropped = any_negative(slack);
    /* Whether a candidate is dropped says nothing of those that are kept. */
    crypto_declassify(&dropped, sizeof dropped);
    if (dropped)
        sample_y(y, seed, nonce);
    PQRIG_ASSERT_ABS_LE(y->coeffs, N, B);
}
