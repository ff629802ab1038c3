/* SPDX-License-Identifier: MIT */
#ifndef ML_DSA_POLY_H
#define ML_DSA_POLY_H

#include <stdbool.h>
#include <stdint.h>

#include "params.h"

#ifdef __AVX2__
#define POLY_ALIGNMENT 32
#else
#define POLY_ALIGNMENT 4
#endif

/* Before a loop whose body is so short that counting would be much of its time. */
#define UNROLL _Pragma("GCC unroll 8")

/* An element of R_q, or of T_q if its name ends in _hat. A coefficient is any representative
 * modulo Q within the bound that a function states, and |w| is the largest of them. */
typedef struct {
    _Alignas(POLY_ALIGNMENT) int32_t at[N];
} poly;

/* These work on the integers as they stand, which must be below 2^30, and reduce nothing. */
void poly_add(poly *restrict sum, const poly *restrict term);
void poly_negate(poly *w);

/* Whether |w| < bound. The answer is public: see norm.h. */
bool norm_is_below(const poly *w, int32_t bound);

#endif
