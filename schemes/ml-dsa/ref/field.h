/* SPDX-License-Identifier: MIT */
/* Integers modulo Q, without branches or divisions. */
#ifndef ML_DSA_FIELD_H
#define ML_DSA_FIELD_H

#include <stdint.h>

#include "params.h"
#include "pqrig_bounds.h"
#include "pqrig_ct.h"

/* Barrett reduction: |x| <= 2^50 gives |result| < 0.7 Q. The quotient is off by at most 1/2 from
 * rounding, 2^20 / Q from the dropped bits and 2^29 / 2^33 from the reciprocal. */
static inline int32_t reduce(int64_t x) {
    PQRIG_ASSERT_ABS_LE(&x, 1, INT64_C(1) << 50);
    const int32_t reciprocal = ((INT64_C(1) << 53) + Q / 2) / Q;
    const int64_t quotient = ((int64_t)(int32_t)(x >> 20) * reciprocal + (INT64_C(1) << 32)) >> 33;
    const int32_t result = (int32_t)(x - quotient * Q);
    PQRIG_ASSERT_ABS_LT(&result, 1, 0.7 * Q);
    return result;
}

/* x mod Q, in [0, Q), for |x| < Q. */
static inline int32_t mod_q(int32_t x) {
    PQRIG_ASSERT_ABS_LT(&x, 1, Q);
    return x + (Q & pqrig_negative_mask(x));
}

#endif
