/* SPDX-License-Identifier: MIT */
#include "real.h"

#include <stdint.h>

#include "pqrig_bounds.h"

#define LN_2   0x1.62e42fefa39efp-1
#define SQRT_2 0x1.6a09e667f3bcdp+0

#define FRACTION_BITS 52
#define BIAS          1023

typedef union {
    double value;
    uint64_t bits;
} binary64;

static double power_of_two(int exponent) {
    return (binary64){.bits = (uint64_t)(exponent + BIAS) << FRACTION_BITS}.value;
}

/* The sum of coefficients[k] x^k. */
static double polynomial(const double *coefficients, int count, double x) {
    double sum = 0;
    while (count-- > 0)
        sum = times(sum, x) + coefficients[count];
    return sum;
}

double exponential(double x) {
    PQRIG_ASSERT(__builtin_fabs(x) < 700);
    /* 1 / k!. For |rest| <= ln 2 / 2 the next term is below 2^-57. */
    static const double taylor[] = {
        1.0,
        1.0,
        1.0 / 2,
        1.0 / 6,
        1.0 / 24,
        1.0 / 120,
        1.0 / 720,
        1.0 / 5040,
        1.0 / 40320,
        1.0 / 362880,
        1.0 / 3628800,
        1.0 / 39916800,
        1.0 / 479001600,
        1.0 / 6227020800,
    };
    const double doublings = nearest(times(x, 1 / LN_2)), rest = x - times(doublings, LN_2);
    const double near_one = polynomial(taylor, sizeof taylor / sizeof *taylor, rest);
    return times(near_one, power_of_two((int)doublings));
}

double logarithm(double x) {
    PQRIG_ASSERT(DBL_MIN <= x && x <= DBL_MAX);
    /* ln m = 2 (t + t^3 / 3 + ...) for t = (m - 1) / (m + 1). With m within a factor sqrt(2) of 1,
     * the next term is below 2^-55 t. */
    static const double series[] = {
        2.0, 2.0 / 3, 2.0 / 5, 2.0 / 7, 2.0 / 9, 2.0 / 11, 2.0 / 13, 2.0 / 15, 2.0 / 17, 2.0 / 19,
    };
    const int exponent = (int)((binary64){x * SQRT_2}.bits >> FRACTION_BITS) - BIAS;
    const double m = times(x, power_of_two(-exponent)), t = (m - 1) / (m + 1);
    const double odd_part = polynomial(series, sizeof series / sizeof *series, t * t);
    return times(exponent, LN_2) + times(t, odd_part);
}
