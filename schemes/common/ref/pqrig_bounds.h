/* SPDX-License-Identifier: MIT */
/* Assertions of the bounds that comments state.
 *
 * They branch on secrets, so they are live only under AddressSanitizer, which job `test` uses, or
 * if PQRIG_CHECK_BOUNDS is defined. In any other build they expand to nothing.
 *
 *   PQRIG_ASSERT(condition)
 *   PQRIG_ASSERT_RANGE(values, count, low, high)     low <= values[i] <= high
 *   PQRIG_ASSERT_ABS_LT(values, count, bound)        |values[i]| < bound
 *   PQRIG_ASSERT_ABS_LE(values, count, bound)        |values[i]| <= bound
 *
 * The values are integers of any type that int64_t holds; for one value, pass its address and 1.
 * A bound is a signed integer or a double, such as 0.7 * Q. */
#ifndef PQRIG_BOUNDS_H
#define PQRIG_BOUNDS_H

#if !defined(PQRIG_CHECK_BOUNDS) && defined(__SANITIZE_ADDRESS__)
#define PQRIG_CHECK_BOUNDS
#elif !defined(PQRIG_CHECK_BOUNDS) && defined(__has_feature)
#if __has_feature(address_sanitizer) /* clang */
#define PQRIG_CHECK_BOUNDS
#endif
#endif

#ifdef PQRIG_CHECK_BOUNDS

#include <stddef.h>
#include <stdint.h>

#if __STDC_HOSTED__
#include <stdio.h>
#define PQRIG_ASSERTION_FAILED(format, ...)                                                        \
    (fprintf(stderr, "%s:%d: assertion failed: " format "\n", __FILE__, __LINE__, __VA_ARGS__),    \
     __builtin_abort())
#else
/* Firmware has nowhere to print. The fault's address gives the line. */
#define PQRIG_ASSERTION_FAILED(format, ...) __builtin_trap()
#endif

#define PQRIG_ASSERT(condition) ((condition) ? (void)0 : PQRIG_ASSERTION_FAILED("%s", #condition))

#define PQRIG_ASSERT_EACH(values, count, holds, claim)                                             \
    do {                                                                                           \
        for (size_t pqrig_index = 0; pqrig_index < (size_t)(count); pqrig_index++) {               \
            const int64_t pqrig_value = (int64_t)(values)[pqrig_index];                            \
            if (!(holds))                                                                          \
                PQRIG_ASSERTION_FAILED("%s, but entry %zu is %lld", claim, pqrig_index,            \
                                       (long long)pqrig_value);                                    \
        }                                                                                          \
    } while (0)

#else

#define PQRIG_ASSERT(condition)                        ((void)0)
#define PQRIG_ASSERT_EACH(values, count, holds, claim) ((void)0)

#endif

#define PQRIG_ASSERT_RANGE(values, count, low, high)                                               \
    PQRIG_ASSERT_EACH(values, count, (low) <= pqrig_value && pqrig_value <= (high),                \
                      #low " <= " #values " <= " #high)

#define PQRIG_ASSERT_ABS_LT(values, count, bound)                                                  \
    PQRIG_ASSERT_EACH(values, count, -(bound) < pqrig_value && pqrig_value < (bound),              \
                      "|" #values "| < " #bound)

#define PQRIG_ASSERT_ABS_LE(values, count, bound)                                                  \
    PQRIG_ASSERT_EACH(values, count, -(bound) <= pqrig_value && pqrig_value <= (bound),            \
                      "|" #values "| <= " #bound)

#endif
