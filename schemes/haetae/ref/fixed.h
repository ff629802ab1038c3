/* SPDX-License-Identifier: MIT */
/* The hyperball sampler's numbers: 76 fraction bits, modulo 2^96. */
#ifndef HAETAE_FIXED_H
#define HAETAE_FIXED_H

#include <stdint.h>

#define FIXED_LIMBS         3
#define FIXED_FRACTION_BITS 76

typedef struct {
    uint32_t limb[FIXED_LIMBS]; /* the lowest first */
} fixed;

/* These two convert the bits as they are, not the value. */
static inline fixed fixed_from_bits(uint64_t bits) {
    return (fixed){{(uint32_t)bits, (uint32_t)(bits >> 32), 0}};
}

static inline uint64_t fixed_low_bits(fixed x) {
    return (uint64_t)x.limb[1] << 32 | x.limb[0];
}

static inline fixed fixed_add(fixed x, fixed y) {
    uint64_t carry = 0;
    for (unsigned i = 0; i < FIXED_LIMBS; i++) {
        carry = (carry >> 32) + x.limb[i] + y.limb[i];
        x.limb[i] = (uint32_t)carry;
    }
    return x;
}

static inline fixed fixed_subtract(fixed x, fixed y) {
    int64_t borrow = 0;
    for (unsigned i = 0; i < FIXED_LIMBS; i++) {
        borrow = (borrow >> 32) + x.limb[i] - y.limb[i];
        x.limb[i] = (uint32_t)borrow;
    }
    return x;
}

/* floor((x y + addend) / 2^shift) on the bits as integers, for shift < 96. */
static inline fixed fixed_product(fixed x, fixed y, fixed addend, unsigned shift) {
    uint32_t wide[2 * FIXED_LIMBS] = {addend.limb[0], addend.limb[1], addend.limb[2]};
    for (unsigned i = 0; i < FIXED_LIMBS; i++) {
        uint64_t carry = 0;
        for (unsigned j = 0; j < FIXED_LIMBS; j++) {
            carry = (carry >> 32) + wide[i + j] + (uint64_t)x.limb[i] * y.limb[j];
            wide[i + j] = (uint32_t)carry;
        }
        wide[i + FIXED_LIMBS] = (uint32_t)(carry >> 32);
    }
    const uint32_t *kept = wide + shift / 32;
    for (unsigned i = 0; i < FIXED_LIMBS; i++)
        x.limb[i] = (uint32_t)(((uint64_t)kept[i + 1] << 32 | kept[i]) >> shift % 32);
    return x;
}

/* x / 2^shift to the nearest, for 0 < shift <= 64. Ties go up. */
static inline fixed fixed_round(fixed x, unsigned shift) {
    return fixed_product(x, fixed_from_bits(1), fixed_from_bits(UINT64_C(1) << (shift - 1)), shift);
}

/* Rounds down. */
static inline fixed fixed_square(fixed x) {
    return fixed_product(x, x, fixed_from_bits(0), FIXED_FRACTION_BITS);
}

/* Rounds at bit 48 and again at bit 76, as the authors' 48-bit limbs do: it adds 2^47 + 2^75. */
static inline fixed fixed_multiply(fixed x, fixed y) {
    return fixed_product(x, y, (fixed){{0, 1 << (47 - 32), 1 << (75 - 64)}}, FIXED_FRACTION_BITS);
}

#endif
