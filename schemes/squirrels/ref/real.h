/* SPDX-License-Identifier: MIT */
/* Floating point that gives the same bits on every machine.
 *
 * IEEE 754 fixes the results of + - * / and sqrt, and nothing else is used: libm's exp and log
 * differ between libraries. What remains is that a compiler may fuse a product into a sum, and
 * under -ffp-contract=fast no pragma stops it. So every product that is added to goes through
 * `times`. */
#ifndef SQUIRRELS_REAL_H
#define SQUIRRELS_REAL_H

#include <float.h>

#include "pqrig_bounds.h"

/* Method 16 differs from 0 only for _Float16. */
#if defined(__FAST_MATH__) || defined(__ASSOCIATIVE_MATH__) || defined(__RECIPROCAL_MATH__) ||     \
    (FLT_EVAL_METHOD != 0 && FLT_EVAL_METHOD != 16)
#error "doubles must follow IEEE 754: leave out -ffast-math and its kin, and do not use the x87"
#endif

/* Hides where a number or a vector came from. */
#if defined(__SSE2__)
#define OPAQUE(x) __asm__("" : "+x"(x))
#else
#define OPAQUE(x) __asm__("" : "+m"(x))
#endif

static inline double times(double a, double b) {
    double product = a * b;
    OPAQUE(product);
    return product;
}

/* The nearest integer, for |x| < 2^51: the sum has no bits left for a fraction. */
static inline double nearest(double x) {
    PQRIG_ASSERT(__builtin_fabs(x) < 0x1p51);
    return x + 0x1.8p52 - 0x1.8p52;
}

static inline double square_root(double x) {
    return __builtin_sqrt(x);
}

/* For |x| < 700. The relative error is below (|x| + 4) 2^-52. */
double exponential(double x);

/* For a positive, normal x. The relative error is below 2^-50. */
double logarithm(double x);

#endif
