/* SPDX-License-Identifier: MIT */
/* Rounding and reduction of one coefficient, without a branch or a division. */
#ifndef HAETAE_REDUCE_H
#define HAETAE_REDUCE_H

#include <stdint.h>

#include "params.h"
#include "pqrig_bounds.h"

/* x / 2^shift to the nearest integer. Ties go up, for negative x too. */
static inline int32_t round_shift(int32_t x, unsigned shift) {
    return (x + (1 << shift >> 1)) >> shift;
}

/* Adds m to a negative x >= -m. For x < m the result is x mod m. */
static inline int32_t wrap_up(int32_t x, int32_t m) {
    PQRIG_ASSERT(x >= -m);
    return x + (m & (x >> 31));
}

/* x mod m, for x in [0, 2m). */
static inline int32_t wrap_down(int32_t x, int32_t m) {
    PQRIG_ASSERT_RANGE(&x, 1, 0, 2 * m - 1);
    return wrap_up(x - m, m);
}

/* For |x| < 2^21, a congruent value below 2^15 in magnitude. 65 / 2^22 falls short of 1/Q by 0.023%
 * of it, which is at most 0.0075 in the quotient. */
static inline int32_t centred(int32_t x) {
    PQRIG_ASSERT_ABS_LT(&x, 1, 1 << 21);
    const int32_t result = x - Q * round_shift(65 * x, 22);
    PQRIG_ASSERT_ABS_LT(&result, 1, 1 << 15);
    return result;
}

/* x mod Q, for |x| < 2^21. */
static inline int32_t mod_q(int32_t x) {
    return wrap_up(centred(x), Q);
}

#endif
