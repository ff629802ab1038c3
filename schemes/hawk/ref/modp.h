/* SPDX-License-Identifier: MIT */
/* Arithmetic modulo P0 and P1, the two largest primes below 2^31 that are 1 modulo 2048.
 *
 * A residue is any int32_t x with |x| < p, so only 0 stands for zero. R is 2^32. These primes leave
 * no room to add in 32 bits, but R mod p is below 2^18: a sum goes through a Montgomery reduction
 * at the price of a multiplication, and needs no correction. */
#ifndef HAWK_MODP_H
#define HAWK_MODP_H

#include <stddef.h>
#include <stdint.h>

#include "long_product.h"
#include "params.h"
#include "pqrig_bounds.h"

#define P0 2147473409
#define P1 2147389441

typedef struct {
    int32_t p;
    uint32_t minus_inverse; /* -1/p modulo R */
    int32_t r, r_squared;   /* modulo p, centred */
    /* Entry i is psi^brv(i) R, centred: psi has order 2048, and brv reverses 10 bits. */
    const int32_t *twiddles;
} modulus;

extern const modulus moduli[2];

/* x / R, for |x| <= 2^62. The result is at most |x| / R + p / 2 in size. */
static inline int32_t modp_reduce(int64_t x, const modulus *m) {
    PQRIG_ASSERT_ABS_LE(&x, 1, INT64_C(1) << 62);
    const int32_t multiple = (int32_t)((uint32_t)x * m->minus_inverse);
    return (int32_t)(add_product(x, multiple, m->p) >> 32);
}

/* a b / R, for |a| <= p and any b. */
static inline int32_t modp_multiply(int32_t a, int32_t b, const modulus *m) {
    PQRIG_ASSERT_ABS_LE(&a, 1, m->p);
    return modp_reduce(long_product(a, b), m);
}

/* a + b and a - b, for any a and b. The results are below p / 2 + 2^18 in size. */
static inline int32_t modp_add(int32_t a, int32_t b, const modulus *m) {
    const int32_t result = modp_reduce(add_product(long_product(a, m->r), b, m->r), m);
    PQRIG_ASSERT_ABS_LT(&result, 1, (m->p >> 1) + (1 << 18));
    return result;
}

static inline int32_t modp_subtract(int32_t a, int32_t b, const modulus *m) {
    const int32_t result = modp_reduce(add_product(long_product(a, m->r), b, -m->r), m);
    PQRIG_ASSERT_ABS_LT(&result, 1, (m->p >> 1) + (1 << 18));
    return result;
}

/* a R, which cancels the division in the next product. */
static inline int32_t modp_times_r(int32_t a, const modulus *m) {
    return modp_multiply(m->r_squared, a, m);
}

/* The residue in [0, p). */
static inline int32_t modp_positive(int32_t a, const modulus *m) {
    PQRIG_ASSERT_ABS_LT(&a, 1, m->p);
    return a + (m->p & a >> 31);
}

/* The residue in [-p/2, p/2]. Given p / 2, gcc -Os would divide. */
static inline int32_t modp_centred(int32_t a, const modulus *m) {
    a = modp_positive(a, m);
    return a - (m->p & ((m->p >> 1) - a) >> 31);
}

/* The transforms work in place on 2^log_size residues, 6 <= log_size <= LOG_N. Entries 2j and
 * 2j + 1 of a spectrum are values at opposite roots. Entries j from either end are values at
 * inverse roots, so reversing a spectrum gives the adjoint.
 *
 * `branch` is 1 for a polynomial modulo X^size + 1. Branch 2 is the first half of the transform
 * of twice the size, after its first layer.
 *
 * The inverse also multiplies by R, to make up for one product, and gives centred coefficients. */
void modp_ntt_branch(int32_t *a, unsigned log_size, size_t branch, const modulus *m);
void modp_inverse_ntt(int32_t *a, unsigned log_size, const modulus *m);

static inline void modp_ntt(int32_t *a, unsigned log_size, const modulus *m) {
    modp_ntt_branch(a, log_size, 1, m);
}

#endif
