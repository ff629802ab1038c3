/* SPDX-License-Identifier: MIT */
/* The product that parts.c times, in this implementation's steps. */
#ifndef QTESLA_TIMED_PRODUCT_H
#define QTESLA_TIMED_PRODUCT_H

#include "poly.h"

/* From slot order to the order in which transforms are kept. */
static inline void prepare_transform(poly *a_hat) {
    (void)a_hat;
}

static inline void transform_and_multiply(poly *product, const poly *a_hat, const poly *f) {
    poly multiplier;
    _Alignas(4) uint8_t high[N];
    poly_ntt(&multiplier, f);
    poly_make_multiplier(&multiplier);
    poly_multiply(product, high, a_hat, &multiplier);
}

#endif
