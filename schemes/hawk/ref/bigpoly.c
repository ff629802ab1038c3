/* SPDX-License-Identifier: MIT */
#include "bigpoly.h"

#include <string.h>

#include "pqrig_ct.h"

void bigpoly_wrap(bigpoly *a, uint32_t bits) {
    a->rows = rows_for(bits);
    const size_t spare = WORD_BITS - (bits - DIGIT_BITS * (a->rows - 1)), degree = a->degree;
    digit *top = bigpoly_row(a, a->rows - 1);
    for (size_t i = 0; i < degree; i++)
        top[i] = (digit)((unsigned_digit)top[i] << spare) >> spare;
}

/* All ones if x, which is not negative, is not zero. */
static digit nonzero_mask(digit x) {
    return pqrig_negative_mask((int32_t)(-x >> (WORD_BITS - 32)));
}

uint32_t bigpoly_size(const bigpoly *a) {
    const digit *top = bigpoly_row(a, a->rows - 1);
    digit leading = 0, size = 0;
    for (size_t row = 0; row < a->rows; row++) {
        digit ones = 0;
        for (size_t i = 0; i < a->degree; i++)
            ones |= (bigpoly_row(a, row)[i] ^ top[i] >> (WORD_BITS - 1)) & DIGIT_MASK;
        const digit leads = nonzero_mask(ones);
        leading ^= (leading ^ ones) & leads;
        size ^= (size ^ (digit)(DIGIT_BITS * row)) & leads;
    }
    for (unsigned bit = 0; bit < DIGIT_BITS; bit++)
        size -= nonzero_mask(leading >> bit);
    return (uint32_t)size;
}

/* Each row is shifted to its place, which is secret: right by a shift inside a word, or left by a
 * product, which also serves to leave out a row that lies too high. */
void bigpoly_to_fixed(fixed *out, const bigpoly *a, uint32_t dropped, uint32_t shift) {
    const size_t degree = a->degree, first = whole_digits(dropped);
    memset(out, 0, degree * sizeof *out);
    digit kept = -((digit)1 << (dropped - DIGIT_BITS * first));
    for (size_t row = first; row < a->rows; row++, kept = -1) {
        const int32_t place = (int32_t)(DIGIT_BITS * row + 32 - dropped - shift);
        const int32_t left = place & ~pqrig_negative_mask(place), far_right = left - place;
        const int32_t right =
            (far_right | pqrig_negative_mask(WORD_BITS - 1 - far_right)) & (WORD_BITS - 1);
        const uint32_t power = 1u << (left & 31) & (uint32_t)pqrig_negative_mask(left - 64);
        const uint32_t is_low = (uint32_t)pqrig_negative_mask(left - 32);
        const fixed factor = (fixed)(power & ~is_low) << 32 | (power & is_low);
        const digit *digits = bigpoly_row(a, row);
        for (size_t i = 0; i < degree; i++) {
            digit part = (digits[i] & kept) >> right;
            __asm__("" : "+r"(part)); /* Memcheck cannot follow a vector shift by a secret count */
            out[i] += (fixed)part * factor;
        }
    }
}

void bigpoly_subtract_shifted(bigpoly *a, const bigpoly *b, uint32_t shift) {
    const size_t first = whole_digits(shift), degree = a->degree, rows = b->rows;
    const size_t left = shift - DIGIT_BITS * first;
    for (size_t i = 0; i < degree; i++) {
        digit *to = bigpoly_row(a, first) + i, carry = 0;
        const digit *from = b->digits + i;
        for (size_t row = 0; row < rows; row++, to += degree, from += degree) {
            const digit rest = carry + *to - (digit)((unsigned_digit)*from << left & DIGIT_MASK);
            carry = (rest >> DIGIT_BITS) - (*from >> (DIGIT_BITS - left));
            *to = rest & DIGIT_MASK;
        }
    }
}
