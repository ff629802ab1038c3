/* SPDX-License-Identifier: MIT */
/* Signed integers for key generation, by schoolbook methods. Their time depends on their values.
 * A result may be one of the operands. The caller sees to it that results fit. */
#ifndef SQUIRRELS_BIG_H
#define SQUIRRELS_BIG_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "params.h"

#define LIMB_BITS   32
#define DELTA_LIMBS ((31 * PRIME_COUNT + LIMB_BITS - 1) / LIMB_BITS) /* at most */
#define BIG_LIMBS   (3 * DELTA_LIMBS + 12) /* for the products in cofactors.c */

/* The lowest limb is first, and the highest is not zero. Zero has none, and is not negative. */
typedef struct {
    uint32_t length;
    bool negative;
    uint32_t limbs[BIG_LIMBS];
} big;

/* Limb k with the number's sign, so that x is the sum of its digits times 2^(32 k). */
static inline int64_t big_digit(const big *x, size_t k) {
    const int64_t limb = k < x->length ? x->limbs[k] : 0;
    return x->negative ? -limb : limb;
}

/* The sum of digits[k] 2^(32 k), for digits below 2^62 in magnitude. */
void big_from_digits(big *x, const int64_t *digits, size_t count);
void big_set(big *x, int64_t value);

/* Whether |a| > |b|. */
bool big_exceeds(const big *a, const big *b);

void big_add(big *sum, const big *a, const big *b);
void big_subtract(big *difference, const big *a, const big *b);
void big_multiply(big *product, const big *a, const big *b);

/* a / 2^(32 count), rounded towards zero. */
void big_drop_limbs(big *high, const big *a, size_t count);

/* For b > 0. The remainder is in [0, b). */
void big_divide(big *quotient, big *remainder, const big *a, const big *b);

/* Euclid's algorithm on b > 0 and a modulo b gives ever smaller r = t a modulo b, where the |t| are
 * the denominators of the convergents of a / b. This is the last pair with r > 0 and |t| <= limit.
 * With b as the limit, r is the gcd. */
void big_euclid(big *r, big *t, const big *a, const big *b, const big *limit);

/* x modulo p < 2^31, given the powers of 2^32 modulo p. */
uint32_t big_residue(const big *x, uint32_t p, const uint32_t powers[BIG_LIMBS]);

#endif
