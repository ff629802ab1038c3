/* SPDX-License-Identifier: MIT */
/* The explicit CRT, one row of the public key at a time.
 *
 * Let y_j = v (Delta / p_j)^-1 modulo p_j. Then v / Delta is the fractional part of the sum of all
 * y_j / p_j. That sum is kept in 32 bits of fixed point, and when it carries, y_j is lessened by
 * p_j. These terms, over their primes, add up to v / Delta itself. The fixed-point sum starts at
 * PRIME_COUNT, to outweigh its truncations; it may then carry once too often, but only if v is so
 * near Delta that v - Delta serves as well.
 *
 * Modulo a secret prime, the sum so far is a fraction w / P, with P the product of the p_j so far.
 * Adding term / p_j to it takes no inversion: w becomes w p_j + term P. */
#ifndef SQUIRRELS_CRT_H
#define SQUIRRELS_CRT_H

#include "modulus.h"
#include "words.h"

/* One row's constants for one secret prime. */
typedef struct {
    modulus secret;
    int32_t prime, product; /* p_j and P, centred, in Montgomery's form */
} crt_step;

/* The term, below p in magnitude, for any word v. factor is p's entry of crt_factors. */
static inline int32_t crt_term(uint32_t *fraction, uint32_t v, uint32_t factor, modulus m) {
    const uint32_t p = (uint32_t)m.p;
    const uint64_t scaled = (uint64_t)v * factor;
    const uint32_t multiple = (uint32_t)scaled * m.minus_inverse;
    uint32_t rest = (uint32_t)((scaled + (uint64_t)multiple * p) >> 32);
    rest -= rest >= p ? p : 0;
    /* Now y R = quotient p + rest, and that equation modulo R gives the quotient. */
    const uint32_t quotient = rest * m.minus_inverse;
    const uint32_t y = (uint32_t)(((uint64_t)quotient * p + rest) >> 32);
    *fraction += quotient;
    return (int32_t)(y - (*fraction < quotient ? p : 0));
}

/* w stays small: modulo r, the sum is below r r / 2 + 2^31 r / 2 < 2^31 r. */
static inline int32_t crt_folded(int32_t w, int32_t term, const crt_step *step) {
    return reduce((int64_t)w * step->prime + (int64_t)term * step->product, step->secret);
}

/* The same on arrays. Terms are public. */
void crt_terms(int32_t *terms, uint32_t *fractions, const word *v, size_t count, uint32_t factor,
               const modulus *m);
void crt_fold(integer *w, const int32_t *terms, size_t count, const crt_step *step);

#endif
