/* SPDX-License-Identifier: MIT */
/* Polynomials with small coefficients, and modulo 2, where X^N + 1 makes products cyclic. */
#ifndef HAWK_BINARY_H
#define HAWK_BINARY_H

#include <stddef.h>
#include <stdint.h>

#include "params.h"

/* (f, g), (F, G) or (x0, x1) */
typedef union {
    _Alignas(4) int8_t half[2][N];
    int8_t all[2 * N];
} small_pair;

/* Coefficient i is bit i % 32 of word i / 32. */
typedef struct {
    uint32_t half[2][BINARY_WORDS];
} binary_pair;

#define BYTE_ONES 0x01010101u

/* Bit i of a nibble becomes byte i. The partial products do not overlap, so nothing carries. */
static inline uint32_t bits_to_bytes(uint32_t bits) {
    return (bits & 15) * (1 | 1 << 7 | 1 << 14 | 1 << 21) & BYTE_ONES;
}

void reduce_modulo_2(binary_pair *out, const small_pair *a);
void unpack_binary(int8_t out[N], const uint32_t a[BINARY_WORDS]);

/* t += (a0 h, a1 h). Time and addresses may depend on h, which must be public. */
void add_binary_products(binary_pair *t, const binary_pair *a, const uint32_t h[BINARY_WORDS]);

#endif
