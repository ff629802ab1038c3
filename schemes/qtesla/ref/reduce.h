/* SPDX-License-Identifier: MIT */
/* Arithmetic modulo Q on signed 32-bit words, without branches or divisions.
 * Q < 0.4 * 2^31 in both sets, so a word holds any value up to 2.5 Q in magnitude. */
#ifndef QTESLA_REDUCE_H
#define QTESLA_REDUCE_H

#include <stdint.h>

#include "params.h"
#include "pqrig_bounds.h"
#include "pqrig_ct.h"

/* 2^32 and 2^64 modulo Q, in [0, Q). */
#define MONTGOMERY_R  ((int32_t)(((int64_t)1 << 32) % Q))
#define MONTGOMERY_R2 ((int32_t)((int64_t)MONTGOMERY_R * MONTGOMERY_R % Q))

/* x / 2^32 modulo Q, for |x| < 2^62. The multiple of Q that clears the low word is at most
 * 2^31 Q, so the result is at most |x| / 2^32 + Q/2 in magnitude. */
static inline int32_t montgomery_reduce(int64_t x) {
    PQRIG_ASSERT_ABS_LT(&x, 1, INT64_C(1) << 62);
    const int32_t multiple = (int32_t)((uint32_t)x * Q_INVERSE);
    return (int32_t)((x - (int64_t)multiple * Q) >> 32);
}

/* x y / 2^32 modulo Q. For any x, the result is at most |y|/2 + Q/2 in magnitude. */
static inline int32_t montgomery_multiply(int32_t x, int32_t y) {
    const int32_t result = montgomery_reduce((int64_t)x * y);
    PQRIG_ASSERT_ABS_LE(&result, 1, ((int64_t)pqrig_abs(y) + Q) / 2);
    return result;
}

/* x modulo Q, for any x. The quotient errs by at most 2^31 / 2^59 before it is rounded, so the
 * result is at most Q/2 + 4 in magnitude. */
static inline int32_t barrett_reduce(int32_t x) {
    const int32_t reciprocal = (int32_t)((((int64_t)1 << 58) + Q / 2) / Q);
    const int32_t quotient = (int32_t)(((int64_t)x * reciprocal + ((int64_t)1 << 57)) >> 58);
    const int32_t result = (int32_t)((uint32_t)x - (uint32_t)quotient * Q);
    PQRIG_ASSERT_ABS_LE(&result, 1, HALF_Q + 4);
    return result;
}

/* The residue in [0, Q), for -Q <= x < Q. */
static inline int32_t make_nonnegative(int32_t x) {
    PQRIG_ASSERT_RANGE(&x, 1, -Q, Q - 1);
    return x + (Q & pqrig_negative_mask(x));
}

/* The residue in [-HALF_Q, HALF_Q], for |x| <= Q + HALF_Q. */
static inline int32_t centre(int32_t x) {
    PQRIG_ASSERT_ABS_LE(&x, 1, Q + HALF_Q);
    return x + (Q & pqrig_negative_mask(x + HALF_Q)) - (Q & pqrig_negative_mask(HALF_Q - x));
}

#endif
