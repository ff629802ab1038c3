/* SPDX-License-Identifier: MIT */
/* Products of two words. Once GCC has moved a sign extension out of a loop, it multiplies all 64
 * bits; so the instructions are named here. */
#ifndef HAWK_LONG_PRODUCT_H
#define HAWK_LONG_PRODUCT_H

#include <stdint.h>

static inline int64_t long_product(int32_t a, int32_t b) {
    int64_t product;
    __asm__("smull %Q0, %R0, %1, %2" : "=r"(product) : "r"(a), "r"(b));
    return product;
}

static inline int64_t add_product(int64_t sum, int32_t a, int32_t b) {
    __asm__("smlal %Q0, %R0, %1, %2" : "+r"(sum) : "r"(a), "r"(b));
    return sum;
}

#endif
