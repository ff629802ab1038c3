/* SPDX-License-Identifier: MIT */
/* Montgomery arithmetic, with R = 2^32, modulo an odd p between 2^30 and 2^31. It takes the same
 * time whatever the operands and the modulus. A residue is "small" if |x| < p. */
#ifndef SQUIRRELS_MODULUS_H
#define SQUIRRELS_MODULUS_H

#include <stdint.h>

#include "pqrig_bounds.h"
#include "pqrig_ct.h"

typedef struct {
    int32_t p;
    uint32_t minus_inverse; /* -1/p modulo R */
} modulus;

/* With the constants that lead into Montgomery's form. */
typedef struct {
    modulus m;
    int32_t one, r_squared; /* R in [0, p), and a small R^2 */
} field;

/* x / R, of magnitude at most |x| / R + p / 2: small if |x| < 2^31 p. */
static inline int32_t reduce(int64_t x, modulus m) {
    const int32_t multiple = (int32_t)((uint32_t)x * m.minus_inverse);
    return (int32_t)((x + (int64_t)multiple * m.p) >> 32);
}

/* a b / R, which is small if either factor is. */
static inline int32_t multiply(int32_t a, int32_t b, modulus m) {
    PQRIG_ASSERT((-m.p < a && a < m.p) || (-m.p < b && b < m.p));
    const int32_t result = reduce((int64_t)a * b, m);
    PQRIG_ASSERT_ABS_LT(&result, 1, m.p);
    return result;
}

/* From a small residue to [0, p). */
static inline int32_t canonical(int32_t x, modulus m) {
    PQRIG_ASSERT_ABS_LT(&x, 1, m.p);
    return x + (m.p & pqrig_negative_mask(x));
}

/* From a small residue to one below p / 2 in magnitude. */
static inline int32_t centred(int32_t x, modulus m) {
    x = canonical(x, m);
    const int32_t result = x - (m.p & pqrig_negative_mask((m.p >> 1) - x));
    PQRIG_ASSERT_ABS_LE(&result, 1, m.p >> 1);
    return result;
}

/* The nearest thing to a candidate that can be a modulus: itself, if it is one. */
static inline int32_t as_modulus(uint32_t candidate) {
    return (int32_t)((candidate & 0x3fffffff) | 0x40000001);
}

field field_of(int32_t p);

/* 1 / x for a prime modulus, from and to a small residue in Montgomery's form. */
int32_t invert(int32_t x, const field *f);

/* All ones if the modulus is a strong probable prime to this base, and otherwise zero. */
int32_t passes_miller_rabin(int32_t base, const field *f);

#endif
