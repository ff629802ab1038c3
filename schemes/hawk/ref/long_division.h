/* SPDX-License-Identifier: MIT */
#ifndef HAWK_LONG_DIVISION_H
#define HAWK_LONG_DIVISION_H

#include <stdint.h>

#include "pqrig_bounds.h"

/* Needs a quotient below 2^32. Its time varies. */
static inline uint32_t long_division(uint64_t dividend, uint32_t divisor) {
    PQRIG_ASSERT(dividend >> 32 < divisor);
    return (uint32_t)(dividend / divisor);
}

#endif
