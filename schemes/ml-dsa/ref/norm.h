/* SPDX-License-Identifier: MIT */
/* The tests that end a signing attempt. */
#ifndef ML_DSA_NORM_H
#define ML_DSA_NORM_H

#include <stdbool.h>

#include "pqrig_bounds.h"
#include "pqrig_ct.h"

/* Negative if and only if |x| >= bound, for |x| and bound below 2^30. */
static inline int32_t margin(int32_t x, int32_t bound) {
    PQRIG_ASSERT_ABS_LT(&x, 1, 1 << 30);
    PQRIG_ASSERT_ABS_LT(&bound, 1, 1 << 30);
    return (bound - 1 - x) | (bound - 1 + x);
}

/* Whether none of the margins that were ORed together was negative.
 *
 * The outcome is public. Whatever c s1 is, a coefficient of z fails with the same probability, and
 * so does one of r0 whatever c s2 is, since both are within BETA of a uniform value. The test of
 * c t0 concerns t0 alone, which the proof of security gives to the attacker. */
static inline bool all_within(int32_t margins) {
    return !pqrig_declassify_mask(pqrig_negative_mask(margins));
}

#endif
