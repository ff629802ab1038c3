/* SPDX-License-Identifier: MIT */
#include "scale.h"
#include "tables.h"

#define NEWTON_STEPS 6

/* Newton's method for t = 1 / sqrt(sum). The first step, from the sum's expected value, is folded
 * into two constants. Nothing turns negative unless the sum is three times that value. */
fixed scale_factor(fixed sum) {
    const fixed three_halves = {{0, 0, 3 << (FIXED_FRACTION_BITS - 1 - 64)}};
    const fixed half_sum = fixed_round(sum, 1);
    fixed t = fixed_subtract(newton_offset, fixed_multiply(half_sum, newton_slope));
    for (unsigned step = 0; step < NEWTON_STEPS; step++) {
        const fixed about_half = fixed_multiply(half_sum, fixed_square(t));
        t = fixed_multiply(t, fixed_subtract(three_halves, about_half));
    }
    const fixed half_unit = fixed_from_bits(1 << (FRACTION_BITS - 1));
    return fixed_product(t, fixed_from_bits(RADIUS), half_unit, FRACTION_BITS);
}
