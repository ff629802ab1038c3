/* SPDX-License-Identifier: MIT */
/* Products of two words, under names that a processor can give its own instructions. */
#ifndef HAWK_LONG_PRODUCT_H
#define HAWK_LONG_PRODUCT_H

#include <stdint.h>

static inline int64_t long_product(int32_t a, int32_t b) {
    return (int64_t)a * b;
}

/* sum + a b, which must fit. */
static inline int64_t add_product(int64_t sum, int32_t a, int32_t b) {
    return sum + (int64_t)a * b;
}

#endif
