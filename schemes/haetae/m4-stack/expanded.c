/* SPDX-License-Identifier: MIT */
#include "expanded.h"

#include "keys.h"
#include "pqrig_bounds.h"
#include "sample.h"

/* The sum of the L terms is below 7Q, which the inverse NTT takes. */
void multiply_public(poly *product, const public_matrix *a, unsigned row, const poly v_hat[L]) {
    residues entry;
    if (FIRST_SAMPLED_COLUMN == 0)
        sample_entry(&entry, a->pk, row, 0);
    read_first_column(&entry, product, a->pk, row);
    poly_dot(product, &entry, v_hat, 1);
    for (unsigned column = 1; column < L; column++) {
        poly term;
        sample_entry(&entry, a->pk, row, column);
        poly_dot(&term, &entry, &v_hat[column], 1);
        for (unsigned n = 0; n < N; n++)
            product->at[n] += term.at[n];
    }
    PQRIG_ASSERT_ABS_LT(product->at, N, 7 * Q);
    poly_inverse_ntt(product);
    PQRIG_ASSERT_ABS_LT(product->at, N, 0.75 * Q);
}

void multiply_secret(poly *product, const secret_vector *s, unsigned i, const poly *c_hat) {
    residues s_hat;
    read_secret(&s_hat, product, s->sk, i);
    poly_dot(product, &s_hat, c_hat, 1);
    poly_inverse_ntt(product);
    PQRIG_ASSERT_ABS_LE(product->at, N, 5 * TAU);
}
