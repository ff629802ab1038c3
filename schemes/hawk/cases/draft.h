/* SPDX-License-Identifier: MIT */
/* Keys and signatures with chosen coefficients. The message is always empty.
 *
 * For any f and k, the columns (f, 1) and (f k - 1, k) have determinant 1. With that basis,
 *
 *     q00 = f f* + 1,    q01 = k q00 - f*,    w1 = f x1 - x0,    w0 = x1 - k w1.
 *
 * The verifier rebuilds w0 if (f* x0 + x1) / q00 is below 1, so f must be much larger than x0. */
#ifndef HAWK_CASES_DRAFT_H
#define HAWK_CASES_DRAFT_H

#include "encoder.h"

typedef struct {
    poly f, k, q00, q01;
    code pk;
    size_t gap; /* the bit of pk that follows q00 */

    uint8_t salt[SALT_BYTES];
    poly h0, h1, x0, x1, w0, w1, s0, s1;
    code sig;
} draft;

/* The fewer coefficients a has, the faster it is. */
poly multiply(const poly *a, const poly *b);

/* 1 or -1, from randombytes. */
int32_t draw_sign(void);

/* Writes pk from f and k, or else from q00 and q01. */
void set_basis(draft *d, poly f, poly k);
void set_gram_matrix(draft *d, poly q00, poly q01);

/* Draws a salt, and hashes it with pk as that stands. */
void draw_class(draft *d, uint32_t seed);

/* That, and a shortest x = B h modulo 2. */
void draw_x(draft *d, uint32_t seed);

/* For constant f, the shortest x0[i] and x1[i] that give w1[i] this value. Returns whether their
 * parities allow it. */
bool set_w1(draft *d, size_t i, int32_t value);

/* Works out w from x, and then does as encode_w does. */
void encode_x(draft *d);

/* Works out s0, s1 and sig from w. */
void encode_w(draft *d);

/* The first coefficient of w1 that is not zero. */
int32_t leading_w1(const draft *d);

/* Of x, squared. */
int32_t x_norm(const draft *d);

/* Whether the verifier's fixed point arrives at this s0, in range or not. */
bool rebuilds_s0(const draft *d);

/* N / 2 times the squared norm of w under Q, modulo P0 or P1. It needs no basis. */
int32_t norm_residue(const draft *d, size_t prime);

/* The least of the fixed-point values of q00 that the verifier divides by. */
int32_t least_divisor(const draft *d);

#endif
