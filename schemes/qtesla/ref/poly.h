/* SPDX-License-Identifier: MIT */
/* Arithmetic in Z_Q[x] / (x^N + 1). "Centred" means that every coefficient is in
 * [-HALF_Q, HALF_Q]. Short polynomials (s and e) are arrays of N bytes, as in the secret key. */
#ifndef QTESLA_POLY_H
#define QTESLA_POLY_H

#include <stdint.h>

#include "params.h"

typedef struct {
    int32_t coeffs[N];
} poly;

/* The sum of sign[i] x^position[i], with distinct positions and signs of 1 or -1. Public. */
typedef struct {
    uint16_t position[H];
    int8_t sign[H];
} challenge;

/* ntt.c */

/* f_hat[j] = f(psi^(2 brv(j) + 1)). In: any coefficients. Out: at most 1.25 Q + 4 in magnitude. */
void poly_ntt(poly *f_hat, const poly *f);

/* product = a f, centred, from a_hat in [0, Q) and f_hat as poly_ntt leaves it. The product may
 * take the place of a_hat. */
void poly_multiply(poly *product, const poly *a_hat, const poly *f_hat);

/* sparse.c */

/* f += sign * (g c) over the integers, where sign is 1 or -1. No coefficient moves by more than
 * 128 H, or by more than L if g passed is_small. */
void poly_add_short_product(poly *f, int sign, const int8_t g[N], const challenge *c);

/* w = w - t c, centred, for w centred and t in [0, 2^Q_BITS). */
void poly_subtract_product(poly *w, const poly *t, const challenge *c);

/* round.c. A centred x is 2^D high(x) + low(x), with low(x) in (-2^(D-1), 2^(D-1)]. */

/* high(v), a two's-complement byte for each coefficient of the centred v. */
void poly_high_bits(uint8_t high[N], const poly *v);

/* 1 if some coefficient of z exceeds B - L in magnitude, else 0. In: below 2^30 in magnitude. */
int z_is_rejected(const poly *z);

/* 1 if adding up to L to some coefficient of w could change its high bits or wrap it around
 * modulo Q, else 0. In: at most Q in magnitude. */
int w_is_rejected(const poly *w);

#endif
