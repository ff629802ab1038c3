/* SPDX-License-Identifier: MIT */
#ifndef SQUIRRELS_PRODUCTS_H
#define SQUIRRELS_PRODUCTS_H

#include "words.h"

/* A matrix of which the first N - 1 words of each row count. */
typedef struct {
    const word *first;
    size_t rows, stride; /* the stride is in words */
} key_rows;

/* For each row, the sum of row[i] x[i] over i < N - 1, modulo 2^64. */
void unsigned_products(uint64_t *sums, const key_rows *key, const uint32_t *x);

#endif
