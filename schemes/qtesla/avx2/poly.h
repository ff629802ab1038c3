/* SPDX-License-Identifier: MIT */
/* Arithmetic in Z_Q[x] / (x^N + 1). "Centred" means that every coefficient is in
 * [-HALF_Q, HALF_Q]. Short polynomials (s and e) are arrays of N bytes, as in the secret key. */
#ifndef QTESLA_POLY_H
#define QTESLA_POLY_H

#include <stdint.h>

#include "params.h"

typedef struct {
    _Alignas(32) int32_t coeffs[N];
} poly;

/* The sum of sign[i] x^position[i], with distinct positions and signs of 1 or -1. Public. */
typedef struct {
    uint16_t position[H];
    int8_t sign[H];
} challenge;

/* ntt.c. Transforms are unsigned and in lane order: place 64b + 8i + l holds slot
 * 64b + 8(7 - l) + i, which is f(psi^(2 brv(slot) + 1)). An output may take an input's place. */

/* Puts a transform, given slot by slot, into lane order. */
void poly_to_lane_order(poly *f_hat);

/* In: [-Q, 3Q). Out: [0, 4Q). */
void poly_ntt(poly *f_hat, const poly *f);

/* The transform times 2^32 / N, as the products below want of one factor: it pays in advance for
 * their Montgomery reduction and inverse transform. In: [-Q, 3Q). Out: [0, Q). */
void poly_ntt_scaled(poly *f_scaled, const poly *f);

/* product = a f, centred, for a_hat in [0, Q). */
void poly_multiply(poly *product, const poly *a_hat, const poly *f_scaled);

/* sum = a f + b g, centred, for a_hat in [0, Q) and b_hat in [0, 4Q). */
void poly_multiply_add(poly *sum, const poly *a_hat, const poly *f_scaled, const poly *b_hat,
                       const poly *g_scaled);

/* sparse.c */

/* f += sign * (g c) over the integers, where sign is 1 or -1. No coefficient moves by more than
 * 128 H, or by more than L if g passed is_small. */
void poly_add_short_product(poly *f, int sign, const int8_t g[N], const challenge *c);

/* round.c. A centred x is 2^D high(x) + low(x), with low(x) in (-2^(D-1), 2^(D-1)]. */

/* high(v), a two's-complement byte for each coefficient of the centred v. */
void poly_high_bits(uint8_t high[N], const poly *v);

/* 1 if some coefficient of z exceeds B - L in magnitude, else 0. In: below 2^30 in magnitude. */
int z_is_rejected(const poly *z);

/* 1 if adding up to L to some coefficient of w could change its high bits or wrap it around
 * modulo Q, else 0. In: at most Q in magnitude. */
int w_is_rejected(const poly *w);

#endif
