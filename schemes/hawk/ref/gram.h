/* SPDX-License-Identifier: MIT */
/* Columns of the basis as spectra modulo P0, where their inner products are exact. */
#ifndef HAWK_GRAM_H
#define HAWK_GRAM_H

#include "binary.h"
#include "modp.h"

typedef struct {
    _Alignas(VECTOR_ALIGNMENT) int32_t half[2][N];
} spectrum_pair;

void transform_pair(spectrum_pair *out, const small_pair *a);

/* The coefficients of a0 b0* + a1 b1*, centred modulo P0. */
void inner_product(int32_t out[N], const spectrum_pair *a, const spectrum_pair *b);

#endif
