/* SPDX-License-Identifier: MIT */
/* Floating-point numbers that are never negative, with at least 224 bits. Each operation truncates,
 * so its relative error is below 2^-223. There is no subtraction, so errors only add up. */
#ifndef WAVE_REAL_H
#define WAVE_REAL_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define REAL_LIMBS 8

/* The sum of limbs[i] 2^(32 (i + exponent)). The last limb is zero only if the number is. */
typedef struct {
    uint32_t limbs[REAL_LIMBS];
    int exponent;
} real;

#define REAL_ZERO ((real){{0}, 0})
#define REAL_ONE  ((real){{[REAL_LIMBS - 1] = 1}, 1 - REAL_LIMBS})

/* The sum of limbs[i] 2^(32 (i + exponent)), for any `count` limbs. */
real real_from(const uint32_t *limbs, size_t count, int exponent);

/* x *= factor, which is not zero. */
void real_scale(real *x, uint32_t factor);

void real_add(real *x, const real *y);
void real_multiply(real *x, const real *y);
bool real_at_most(const real *x, const real *y);

#endif
