/* SPDX-License-Identifier: MIT */
/* Keys that are never expanded: each product derives the polynomials that it needs, one at a time.
 *
 * That costs far less than sampling each mask twice would, and leaves the sampler's 63-bit
 * magnitudes as the only large thing on the stack. The bounds are those of the reference. */
#ifndef HAETAE_EXPANDED_H
#define HAETAE_EXPANDED_H

#include "poly.h"

typedef struct {
    const uint8_t *pk;
} public_matrix;

typedef struct {
    const uint8_t *sk;
} secret_vector;

static inline void expand_public(public_matrix *a, const uint8_t *pk) {
    a->pk = pk;
}

static inline void expand_secret(secret_vector *s, const uint8_t *sk) {
    s->sk = sk;
}

void multiply_public(poly *product, const public_matrix *a, unsigned row, const poly v_hat[L]);
void multiply_secret(poly *product, const secret_vector *s, unsigned i, const poly *c_hat);

#endif
