/* SPDX-License-Identifier: MIT */
#ifndef HAWK_LONG_DIVISION_H
#define HAWK_LONG_DIVISION_H

#include <stdint.h>

#include "pqrig_bounds.h"

/* Needs a quotient below 2^32. C has no way to ask for this instruction, which on older processors
 * is several times as fast as the 64-bit one. Its time varies. */
static inline uint32_t long_division(uint64_t dividend, uint32_t divisor) {
    PQRIG_ASSERT(dividend >> 32 < divisor);
    uint32_t low = (uint32_t)dividend, high = (uint32_t)(dividend >> 32);
    __asm__ volatile("divl %2" : "+a"(low), "+d"(high) : "r"(divisor) : "cc");
    return low;
}

#endif
