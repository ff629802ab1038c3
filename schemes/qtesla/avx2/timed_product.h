/* SPDX-License-Identifier: MIT */
/* The product that parts.c times, in this implementation's steps. */
#ifndef QTESLA_TIMED_PRODUCT_H
#define QTESLA_TIMED_PRODUCT_H

#include "poly.h"

/* From slot order to the order in which transforms are kept. */
static inline void prepare_transform(poly *a_hat) {
    poly_to_lane_order(a_hat);
}

static inline void transform_and_multiply(poly *product, const poly *a_hat, const poly *f) {
    poly f_scaled;
    poly_ntt_scaled(&f_scaled, f);
    poly_multiply(product, a_hat, &f_scaled);
}

#endif
