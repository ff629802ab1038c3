/* SPDX-License-Identifier: MIT */
#ifndef ML_DSA_DECOMPOSE_H
#define ML_DSA_DECOMPOSE_H

#include "field.h"
#include "pqrig_bounds.h"

typedef struct {
    int32_t high, low;
} parts;

/* Algorithm 36 for |r| < Q - GAMMA2, with no need to reduce r first.
 *
 * The high bits are round(r W1_RANGE / Q) modulo W1_RANGE: since Q - 1 = 2 GAMMA2 W1_RANGE, that
 * steps up just past each odd multiple of GAMMA2, as they do. The ratio is never within 2^-24 of a
 * half, and the rounded multiplier moves it by less than 2^23 2^-49. */
static inline parts decompose(int32_t r) {
    PQRIG_ASSERT_ABS_LT(&r, 1, Q - GAMMA2);
    const int32_t multiplier = (((int64_t)W1_RANGE << 48) + Q / 2) / Q;
    const int32_t nearest = ((int32_t)((int64_t)r * multiplier >> 32) + (1 << 15)) >> 16;
    const int32_t below_zero = nearest >> 31; /* then r + Q is the one to split */
    return (parts){W1_RANGE == 16 ? nearest & 15 : nearest + (W1_RANGE & below_zero),
                   r - nearest * (2 * GAMMA2) - below_zero};
}

#endif
