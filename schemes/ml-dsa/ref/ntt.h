/* SPDX-License-Identifier: MIT */
/* Products in R_q, by way of T_q (sections 7.5 and 7.6). An output may be one of the inputs.
 *
 * The three functions form a chain. The bounds and the scaling of what passes along it are each
 * implementation's own, so a polynomial in T_q is fit only for the next function. */
#ifndef ML_DSA_NTT_H
#define ML_DSA_NTT_H

#include "poly.h"

/* Needs |w| < Q. */
void ntt(poly *w_hat, const poly *w);

/* The sum of a_hat[j] b_hat[j] for j < count, which is 1, L or L + 1. b_hat comes from ntt. a_hat
 * holds entries of A, of which the last may come from ntt instead. */
void dot_product(poly *sum_hat, const poly *a_hat, const poly *b_hat, unsigned count);

/* Takes a dot product, and gives |w| < 0.7 Q. So a product with a challenge, whose true
 * coefficients are far below 0.3 Q, comes out as those very integers. */
void inverse_ntt(poly *w);

#endif
