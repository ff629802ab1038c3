/* SPDX-License-Identifier: MIT */
#include "expanded.h"

#include "keys.h"
#include "pqrig_bounds.h"
#include "sample.h"

void expand_public(public_matrix *a, const uint8_t *pk) {
    poly scratch;
    sample_rows(a->entry, pk, 0, K);
    for (unsigned row = 0; row < K; row++)
        read_first_column(&a->entry[L * row], &scratch, pk, row);
}

void expand_secret(secret_vector *s, const uint8_t *sk) {
    poly scratch;
    for (unsigned i = 0; i < SECRET_POLYS; i++)
        read_secret(&s->s_hat[i], &scratch, sk, i);
}

void multiply_public(poly *product, const public_matrix *a, unsigned row, const poly v_hat[L]) {
    poly_dot(product, &a->entry[L * row], v_hat, L);
    poly_inverse_ntt(product);
    PQRIG_ASSERT_ABS_LT(product->at, N, 0.75 * Q);
}

void multiply_secret(poly *product, const secret_vector *s, unsigned i, const poly *c_hat) {
    poly_dot(product, &s->s_hat[i], c_hat, 1);
    poly_inverse_ntt(product);
    PQRIG_ASSERT_ABS_LE(product->at, N, 5 * TAU);
}
