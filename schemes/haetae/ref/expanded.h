/* SPDX-License-Identifier: MIT */
/* Keys in the form in which they multiply: expanded once, for all attempts. */
#ifndef HAETAE_EXPANDED_H
#define HAETAE_EXPANDED_H

#include "poly.h"

typedef struct {
    residues entry[K * L];
} public_matrix;

typedef struct {
    residues s_hat[SECRET_POLYS];
} secret_vector;

void expand_public(public_matrix *a, const uint8_t *pk);
void expand_secret(secret_vector *s, const uint8_t *sk);

/* One polynomial of A v modulo Q, from the NTT of v. Out: |product| < 3Q/4. */
void multiply_public(poly *product, const public_matrix *a, unsigned row, const poly v_hat[L]);

/* Polynomial i of c (s1, s2) over the integers, from the NTT of c.
 * Out: |product| <= 2 TAU, or 5 TAU with a damaged key. */
void multiply_secret(poly *product, const secret_vector *s, unsigned i, const poly *c_hat);

#endif
