/* SPDX-License-Identifier: MIT */
#include "products.h"

#include "params.h"

void unsigned_products(uint64_t *sums, const key_rows *key, const uint32_t *x) {
    for (size_t j = 0; j < key->rows; j++) {
        const word *row = key->first + j * key->stride;
        uint64_t sum = 0;
        for (size_t i = 0; i < N - 1; i++)
            sum += (uint64_t)row[i] * x[i];
        sums[j] = sum;
    }
}
