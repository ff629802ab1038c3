/* SPDX-License-Identifier: MIT */
#include "big.h"

#include <string.h>

#include "pqrig_bounds.h"

static void trim(big *x, size_t length, bool negative) {
    PQRIG_ASSERT(length <= BIG_LIMBS);
    while (length > 0 && x->limbs[length - 1] == 0)
        length--;
    x->length = (uint32_t)length;
    x->negative = negative && length > 0;
}

static void assign(big *x, const uint32_t *limbs, size_t length, bool negative) {
    memmove(x->limbs, limbs, length * sizeof *limbs);
    trim(x, length, negative);
}

/* From two's complement, where `extension` is the 0 or -1 of all higher limbs. */
static void take_sign(big *x, size_t length, int64_t extension) {
    if (extension < 0) {
        int64_t borrow = 0;
        for (size_t k = 0; k < length; k++, borrow >>= LIMB_BITS)
            x->limbs[k] = (uint32_t)(borrow -= x->limbs[k]);
    }
    trim(x, length, extension < 0);
}

void big_from_digits(big *x, const int64_t *digits, size_t count) {
    PQRIG_ASSERT_ABS_LT(digits, count, INT64_C(1) << 62);
    int64_t carry = 0;
    for (size_t k = 0; k <= count; k++, carry >>= LIMB_BITS)
        x->limbs[k] = (uint32_t)(carry += k < count ? digits[k] : 0);
    take_sign(x, count + 1, carry);
}

void big_set(big *x, int64_t value) {
    big_from_digits(x, &value, 1);
}

bool big_exceeds(const big *a, const big *b) {
    if (a->length != b->length)
        return a->length > b->length;
    size_t k = a->length;
    while (k > 0 && a->limbs[k - 1] == b->limbs[k - 1])
        k--;
    return k > 0 && a->limbs[k - 1] > b->limbs[k - 1];
}

static void add_signed(big *sum, const big *a, int sign, const big *b) {
    const size_t length = (a->length > b->length ? a->length : b->length) + 1;
    int64_t carry = 0;
    for (size_t k = 0; k < length; k++, carry >>= LIMB_BITS)
        sum->limbs[k] = (uint32_t)(carry += big_digit(a, k) + sign * big_digit(b, k));
    take_sign(sum, length, carry);
}

void big_add(big *sum, const big *a, const big *b) {
    add_signed(sum, a, 1, b);
}

void big_subtract(big *difference, const big *a, const big *b) {
    add_signed(difference, a, -1, b);
}

/* x += factor y on `length` limbs; returns the carry. */
static uint32_t add_scaled(uint32_t *x, uint32_t factor, const uint32_t *y, size_t length) {
    uint64_t carry = 0;
    for (size_t k = 0; k < length; k++, carry >>= LIMB_BITS)
        x[k] = (uint32_t)(carry += (uint64_t)factor * y[k] + x[k]);
    return (uint32_t)carry;
}

/* x -= factor y on `length` limbs; returns the borrow. */
static uint32_t subtract_scaled(uint32_t *x, uint32_t factor, const uint32_t *y, size_t length) {
    uint64_t borrow = 0;
    for (size_t k = 0; k < length; k++, borrow >>= LIMB_BITS)
        x[k] = ~(uint32_t)(borrow += (uint64_t)factor * y[k] + (uint32_t)~x[k]);
    return (uint32_t)borrow;
}

void big_multiply(big *product, const big *a, const big *b) {
    PQRIG_ASSERT(a->length + b->length <= BIG_LIMBS);
    uint32_t limbs[BIG_LIMBS];
    memset(limbs, 0, b->length * sizeof *limbs);
    for (size_t k = 0; k < a->length; k++)
        limbs[k + b->length] = add_scaled(limbs + k, a->limbs[k], b->limbs, b->length);
    assign(product, limbs, a->length + b->length, a->negative != b->negative);
}

void big_drop_limbs(big *high, const big *a, size_t count) {
    count = count < a->length ? count : a->length;
    assign(high, a->limbs + count, a->length - count, a->negative);
}

/* The 32 bits at the top of limb k, once all are moved up by `shift`. */
static uint32_t shifted_limb(const uint32_t *limbs, size_t k, int shift) {
    const uint64_t pair = (uint64_t)limbs[k] << LIMB_BITS | (k > 0 ? limbs[k - 1] : 0);
    return (uint32_t)(pair << shift >> LIMB_BITS);
}

/* Reduces n + 1 limbs that are below 2^32 b modulo the n limbs of b, and returns the quotient.
 * Its estimate is at most 2 too high: Knuth, The Art of Computer Programming, 4.3.1, theorem B. */
static uint32_t divide_step(uint32_t *rest, const big *b) {
    const size_t n = b->length;
    const int shift = __builtin_clz(b->limbs[n - 1]);
    const uint64_t top =
        (uint64_t)shifted_limb(rest, n, shift) << LIMB_BITS | shifted_limb(rest, n - 1, shift);
    const uint64_t estimate = top / shifted_limb(b->limbs, n - 1, shift);
    uint32_t digit = estimate < UINT32_MAX ? (uint32_t)estimate : UINT32_MAX;
    for (rest[n] -= subtract_scaled(rest, digit, b->limbs, n); rest[n] != 0; digit--)
        rest[n] += add_scaled(rest, 1, b->limbs, n);
    return digit;
}

void big_divide(big *quotient, big *remainder, const big *a, const big *b) {
    PQRIG_ASSERT(b->length > 0 && !b->negative);
    big whole, rest, one;
    const size_t steps = a->length >= b->length ? a->length - b->length + 1 : 0;
    memcpy(rest.limbs, a->limbs, a->length * sizeof *a->limbs);
    rest.limbs[a->length] = 0;
    for (size_t k = steps; k-- > 0;)
        whole.limbs[k] = divide_step(rest.limbs + k, b);
    trim(&whole, steps, a->negative);
    trim(&rest, a->length, a->negative);
    if (rest.negative) {
        big_set(&one, 1);
        big_subtract(&whole, &whole, &one);
        big_add(&rest, &rest, b);
    }
    assign(quotient, whole.limbs, whole.length, whole.negative);
    assign(remainder, rest.limbs, rest.length, false);
}

void big_euclid(big *r, big *t, const big *a, const big *b, const big *limit) {
    big remainders[2] = {*b}, factors[2], quotient;
    big_set(&factors[0], 0);
    big_set(&factors[1], 1);
    big_divide(&quotient, &remainders[1], a, b);
    size_t last = 0, next = 1;
    while (remainders[next].length > 0 && !big_exceeds(&factors[next], limit)) {
        last ^= 1;
        next ^= 1;
        big_divide(&quotient, &remainders[next], &remainders[next], &remainders[last]);
        big_multiply(&quotient, &quotient, &factors[last]);
        big_subtract(&factors[next], &factors[next], &quotient);
    }
    *r = remainders[last];
    *t = factors[last];
}

uint32_t big_residue(const big *x, uint32_t p, const uint32_t powers[BIG_LIMBS]) {
    uint64_t low = 0, high = 0;
    for (size_t k = 0; k < x->length; k++) {
        const uint64_t product = (uint64_t)x->limbs[k] * powers[k];
        low += (uint32_t)product;
        high += product >> LIMB_BITS;
    }
    const uint32_t residue = (uint32_t)(((high % p << LIMB_BITS) + low) % p);
    return x->negative && residue > 0 ? p - residue : residue;
}
