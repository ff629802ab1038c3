/* SPDX-License-Identifier: MIT */
/* Polynomials modulo x^N + 1, and their products modulo Q. */
#ifndef HAETAE_POLY_H
#define HAETAE_POLY_H

#include <stdint.h>

#include "params.h"

#ifdef __AVX2__
#define POLY_ALIGNMENT 32
#else
#define POLY_ALIGNMENT 4
#endif

typedef struct {
    _Alignas(POLY_ALIGNMENT) int32_t at[N];
} poly;

/* Values modulo Q that are written once and read often. */
typedef struct {
    _Alignas(POLY_ALIGNMENT) uint16_t at[N];
} residues;

/* A part of the secret key: coefficients in [-2, 2]. */
typedef struct {
    _Alignas(POLY_ALIGNMENT) int8_t at[N];
} short_poly;

/* f[i] becomes f(426^(2 brv(i) + 1)), where brv reverses 8 bits. Keys depend on this order.
 * In: |f| <= 2^15. Out: |f| < 2^20. */
void poly_ntt(poly *f);

/* The sum of a[j] v[j] / 2^32 over j < count, entry by entry.
 * In: count is 1, L - 1 or L, and |v| < 2^20. Out: |sum| < Q. */
void poly_dot(poly *sum, const residues a[], const poly v[], unsigned count);

/* The inverse of poly_ntt, times the 2^32 that poly_dot takes.
 * In: |f| < 2^19. Out: |f| < 3Q/4, so a result that is below Q/4 over the integers is exact. */
void poly_inverse_ntt(poly *f);

/* The sum of the squares of the coefficients, modulo 2^64. */
uint64_t poly_norm(const poly *f);

#endif
