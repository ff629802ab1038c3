/* SPDX-License-Identifier: MIT */
#include "cases.h"

void craft_cases(void) {
    verifier_cases();
    signer_cases();
    key_cases();
}

void times_a(poly product[K], const poly a_hat[K], const poly *f) {
    poly f_hat;
    poly_ntt(&f_hat, f);
    for (unsigned i = 0; i < K; i++)
        poly_multiply(&product[i], &a_hat[i], &f_hat);
}
