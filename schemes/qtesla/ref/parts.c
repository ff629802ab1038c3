/* SPDX-License-Identifier: MIT */
/* Entry points for timing one product alone. */
#include "api.h"
#include "randombytes.h"
#include "timed_product.h"

_Static_assert(QTESLA_POLY_BYTES == sizeof(poly), "a polynomial");

/* Every coefficient is below Q, and so within the bounds of each implementation. */
int qtesla_random_factors(void *factors) {
    poly *pair = factors;
    if (randombytes(factors, 2 * sizeof(poly)) != 0)
        return -1;
    for (unsigned i = 0; i < 2; i++)
        for (unsigned n = 0; n < N; n++)
            pair[i].coeffs[n] &= (1 << (Q_BITS - 1)) - 1;
    prepare_transform(&pair[0]);
    return 0;
}

int qtesla_poly_mul(void *product, const void *factors) {
    const poly *pair = factors;
    transform_and_multiply(product, &pair[0], &pair[1]);
    return 0;
}
