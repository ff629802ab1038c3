/* SPDX-License-Identifier: MIT */
#ifndef HAWK_LONG_DIVISION_H
#define HAWK_LONG_DIVISION_H

#include <stdint.h>

#include "pqrig_bounds.h"

/* One digit of Knuth's algorithm D, in base 2^16. The divisor's top bit is set, and it exceeds
 * `rest`. A guess from its top digit is too large by a few at most. */
static inline uint32_t next_digit(uint32_t *rest, uint32_t incoming, uint32_t divisor) {
    uint32_t guess = *rest / (divisor >> 16);
    int64_t left =
        (int64_t)((uint64_t)*rest << 16 | incoming) - (int64_t)((uint64_t)guess * divisor);
    for (; left < 0; guess--)
        left += divisor;
    *rest = (uint32_t)left;
    return guess;
}

/* Needs a quotient below 2^32, and a divisor below 2^31. Its time varies. */
static inline uint32_t long_division(uint64_t dividend, uint32_t divisor) {
    PQRIG_ASSERT(dividend >> 32 < divisor && divisor < 1u << 31);
    const int shift = __builtin_clz(divisor);
    const uint32_t low = (uint32_t)dividend << shift;
    uint32_t rest = (uint32_t)(dividend >> 32) << shift | (uint32_t)dividend >> (32 - shift);
    const uint32_t high_digit = next_digit(&rest, low >> 16, divisor << shift);
    return high_digit << 16 | next_digit(&rest, low & 0xffff, divisor << shift);
}

#endif
