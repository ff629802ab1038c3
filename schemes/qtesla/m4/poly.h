/* SPDX-License-Identifier: MIT */
/* Arithmetic in Z_Q[x] / (x^N + 1). "Centred" means that every coefficient is in
 * [-HALF_Q, HALF_Q]. Short polynomials (s and e) are arrays of N bytes, as in the secret key.
 * A centred x is 2^D high(x) + low(x), with low(x) in (-2^(D-1), 2^(D-1)]. */
#ifndef QTESLA_POLY_H
#define QTESLA_POLY_H

#include <stdint.h>

#include "params.h"

/* Keeps a function's large buffers out of its caller's frame, so that they share stack with those
 * of the caller's other callees. */
#define OWN_FRAME __attribute__((noinline))

typedef struct {
    int32_t coeffs[N];
} poly;

/* The sum of x^exponent[i]. Exponents are below 2N, and x^(N + j) is -x^j. Public. */
typedef struct {
    uint16_t exponent[H];
} challenge;

/* ntt.S */

/* f_hat[j] = f(psi^(2 brv(j) + 1)) modulo Q; it may take the place of f. In: at most 2^Q_BITS in
 * magnitude. Out: any word. */
void poly_ntt(poly *f_hat, const poly *f);

/* f_hat = 2^32 f_hat / N, centred, from any words. The factor pays in advance for a Montgomery
 * product and an inverse transform. */
void poly_make_multiplier(poly *f_hat);

/* inverse_ntt.S. Both functions also write high() of their result, in two's complement. */

/* product = a f, centred, from a_hat in [0, Q) and the multiplier made from f_hat. The product may
 * take the place of either. */
void poly_multiply(poly *product, uint8_t high[N], const poly *a_hat, const poly *multiplier);

/* f = N times its inverse transform, centred, from any words. */
void poly_inverse_ntt(poly *f, uint8_t high[N]);

/* sparse.S */

/* f += sign * (g c) over the integers, where sign is 1 or -1 and g, of any alignment, has no
 * coefficient -128. No coefficient moves by more than 127 H, or L if g passed is_small. */
void poly_add_short_product(poly *f, int sign, const int8_t g[N], const challenge *c);

/* round.c */

/* 1 if some coefficient of z exceeds B - L in magnitude, else 0. In: below 2^30 in magnitude. */
int z_is_rejected(const poly *z);

/* 1 if adding up to L to some coefficient of w could change its high bits or wrap it around
 * modulo Q, else 0. In: at most HALF_Q + L in magnitude. */
int w_is_rejected(const poly *w);

#endif
