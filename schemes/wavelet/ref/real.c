/* SPDX-License-Identifier: MIT */
#include "real.h"

#include "pqrig_bounds.h"

#define TOP (REAL_LIMBS - 1)

static bool is_zero(const real *x) {
    return x->limbs[TOP] == 0;
}

/* Puts a carry on top, and drops the lowest limb for it. */
static void take_carry(real *x, uint32_t carry) {
    if (carry == 0)
        return;
    for (size_t i = 0; i < TOP; i++)
        x->limbs[i] = x->limbs[i + 1];
    x->limbs[TOP] = carry;
    x->exponent++;
}

real real_from(const uint32_t *limbs, size_t count, int exponent) {
    while (count > 0 && limbs[count - 1] == 0)
        count--;
    real x = {{0}, exponent + (int)count - REAL_LIMBS};
    for (size_t i = 0; i < REAL_LIMBS && i < count; i++)
        x.limbs[TOP - i] = limbs[count - 1 - i];
    return x;
}

void real_scale(real *x, uint32_t factor) {
    PQRIG_ASSERT(factor != 0);
    uint64_t carry = 0;
    for (size_t i = 0; i < REAL_LIMBS; i++, carry >>= 32) {
        carry += (uint64_t)x->limbs[i] * factor;
        x->limbs[i] = (uint32_t)carry;
    }
    take_carry(x, (uint32_t)carry);
}

void real_add(real *x, const real *y) {
    const bool y_leads = is_zero(x) || (!is_zero(y) && y->exponent > x->exponent);
    const real large = y_leads ? *y : *x, small = y_leads ? *x : *y;
    const size_t gap = is_zero(&small) ? REAL_LIMBS : (size_t)(large.exponent - small.exponent);
    uint64_t carry = 0;
    for (size_t i = 0; i < REAL_LIMBS; i++, carry >>= 32) {
        carry += (uint64_t)large.limbs[i] + (i + gap < REAL_LIMBS ? small.limbs[i + gap] : 0);
        x->limbs[i] = (uint32_t)carry;
    }
    x->exponent = large.exponent;
    take_carry(x, (uint32_t)carry);
}

void real_multiply(real *x, const real *y) {
    uint32_t product[2 * REAL_LIMBS] = {0};
    for (size_t i = 0; i < REAL_LIMBS; i++) {
        uint64_t carry = 0;
        for (size_t j = 0; j < REAL_LIMBS; j++, carry >>= 32) {
            carry += (uint64_t)x->limbs[i] * y->limbs[j] + product[i + j];
            product[i + j] = (uint32_t)carry;
        }
        product[i + REAL_LIMBS] = (uint32_t)carry;
    }
    *x = real_from(product, 2 * REAL_LIMBS, x->exponent + y->exponent);
}

bool real_at_most(const real *x, const real *y) {
    if (is_zero(x) || is_zero(y))
        return is_zero(x);
    if (x->exponent != y->exponent)
        return x->exponent < y->exponent;
    size_t i = TOP;
    while (i > 0 && x->limbs[i] == y->limbs[i])
        i--;
    return x->limbs[i] <= y->limbs[i];
}
