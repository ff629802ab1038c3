/* SPDX-License-Identifier: MIT */
#ifndef ML_DSA_DECOMPOSE_H
#define ML_DSA_DECOMPOSE_H

#include "field.h"
#include "pqrig_ct.h"

typedef struct {
    int32_t high, low;
} parts;

/* Algorithm 36, for |r| < Q: r = high 2 GAMMA2 + low modulo Q, with |low| <= GAMMA2.
 *
 * The quotient is exact: the dividend is under 2^24, so rounding the reciprocal up adds less than
 * 2^-24 to it, and 2 GAMMA2 < 2^24. */
static inline parts decompose(int32_t r) {
    const int32_t reciprocal = (INT64_C(1) << 48) / (2 * GAMMA2) + 1;
    r = mod_q(r);
    const int32_t high = (int32_t)((int64_t)(r + GAMMA2 - 1) * reciprocal >> 48);
    const int32_t wraps = pqrig_negative_mask(W1_RANGE - 1 - high);
    return (parts){high & ~wraps, r - high * 2 * GAMMA2 + wraps};
}

#endif
