/* SPDX-License-Identifier: MIT */
#include "modulus.h"

#include "pqrig_bounds.h"
#include "pqrig_ct.h"

#define TOP_BIT 30

field field_of(int32_t p) {
    PQRIG_ASSERT(p > 1 << 30 && p % 2 == 1);
    /* An odd number is its own inverse modulo 8, and Newton's step doubles the correct bits. */
    uint32_t inverse = (uint32_t)p;
    for (int bits = 3; bits < 32; bits *= 2)
        inverse *= 2 - (uint32_t)p * inverse;
    const modulus m = {p, -inverse};

    const int32_t one = canonical((int32_t)(-3 * (uint32_t)p), m);
    int32_t power = one - p + one; /* 2 in Montgomery's form, where R^2 stands for 2^32 */
    for (int exponent = 1; exponent < 32; exponent *= 2)
        power = multiply(power, power, m);
    return (field){m, one, power};
}

static int32_t mask_of_bit(int32_t x, int bit) {
    return pqrig_negative_mask((int32_t)((uint32_t)x << (31 - bit)));
}

/* One step of exponentiation from the top: the square, times the base under a mask. */
static int32_t square_and_multiply(int32_t power, int32_t base, int32_t mask, const field *f) {
    return multiply(multiply(power, power, f->m), (base & mask) | (f->one & ~mask), f->m);
}

int32_t invert(int32_t x, const field *f) {
    int32_t power = f->one;
    for (int bit = TOP_BIT; bit >= 0; bit--)
        power = square_and_multiply(power, x, mask_of_bit(f->m.p - 2, bit), f);
    return power;
}

/* With p - 1 = 2^s d, the test looks at the powers (p - 1) >> k of the base for k from s down to 1.
 * Exponentiation passes through them all, so s need not be found. */
int32_t passes_miller_rabin(int32_t base, const field *f) {
    const int32_t order = f->m.p - 1;
    int32_t power = f->one, passes = 0;
    base = multiply(base, f->r_squared, f->m);
    for (int k = TOP_BIT; k >= 1; k--) {
        const int32_t is_odd = mask_of_bit(order, k);
        power = canonical(square_and_multiply(power, base, is_odd, f), f->m);
        const int32_t is_exact = pqrig_equal_mask(order & ((1 << k) - 1), 0);
        const int32_t is_one = pqrig_equal_mask(power, f->one);
        passes |= is_exact & ((is_odd & is_one) | pqrig_equal_mask(power, f->m.p - f->one));
    }
    return passes;
}
