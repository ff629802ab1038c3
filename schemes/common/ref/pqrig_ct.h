/* SPDX-License-Identifier: MIT */
/* Constant-time primitives, and the two ways in which a secret verdict is made public.
 *
 * A mask is -1 (all ones) or 0. As gcc and clang do, this takes >> to round a negative number down,
 * and a conversion to a signed type to wrap. */
#ifndef PQRIG_CT_H
#define PQRIG_CT_H

#include <stdbool.h>
#include <stdint.h>

#include "crypto_declassify.h"
#include "pqrig_bounds.h"

/* Hides a variable's value from the optimiser. If that knew a mask to have only two values, it
 * might choose between them by a branch. */
#define PQRIG_VALUE_BARRIER(variable) __asm__("" : "+r"(variable))

/* The mask of x < 0. */
static inline int32_t pqrig_negative_mask(int32_t x) {
    int32_t mask = x >> 31;
    PQRIG_VALUE_BARRIER(mask);
    return mask;
}

/* The mask of a == b. */
static inline int32_t pqrig_equal_mask(uint32_t a, uint32_t b) {
    return pqrig_negative_mask((int32_t)(~(a ^ b) & ((a ^ b) - 1)));
}

/* The mask of a < b, for a and b below 2^31. */
static inline uint32_t pqrig_less_mask(uint32_t a, uint32_t b) {
    uint32_t mask = 0 - ((a - b) >> 31);
    PQRIG_VALUE_BARRIER(mask);
    return mask;
}

/* 1 if a != b, else 0, for a and b >= 0. */
static inline uint32_t pqrig_differs(int32_t a, int32_t b) {
    PQRIG_ASSERT(a >= 0 && b >= 0);
    return pqrig_negative_mask(-(a ^ b)) & 1;
}

/* 1 if x > bound, else 0, for x and bound below 2^63. */
static inline uint32_t pqrig_exceeds(uint64_t x, uint64_t bound) {
    PQRIG_ASSERT(x <= INT64_MAX && bound <= INT64_MAX);
    return (uint32_t)((bound - x) >> 63);
}

/* |x|, for x > -2^31. */
static inline int32_t pqrig_abs(int32_t x) {
    const int32_t mask = pqrig_negative_mask(x);
    return (x ^ mask) - mask;
}

/* Whether a secret mask is set, made public. Each caller says why it may be. */
static inline bool pqrig_declassify_mask(int32_t mask) {
    PQRIG_ASSERT(mask == 0 || mask == -1);
    crypto_declassify(&mask, sizeof mask);
    return mask != 0;
}

/* The same for whether a secret is nonzero. Nothing else about it becomes public. */
static inline bool pqrig_declassify_nonzero(uint32_t secret) {
    uint32_t verdict = (secret | -secret) >> 31;
    crypto_declassify(&verdict, sizeof verdict);
    return verdict;
}

#endif
