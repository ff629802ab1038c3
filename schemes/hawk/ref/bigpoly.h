/* SPDX-License-Identifier: MIT */
/* Polynomials modulo X^degree + 1 with long coefficients, in constant time.
 *
 * A coefficient is written in base 2^DIGIT_BITS. Its top digit is signed, and the others are not.
 * Digits are 8 bits short of a word, so a whole column of a product adds up in a double word, with
 * no carry or sign to look after. The digits of one weight make a row. Sizes are public, and a
 * result wraps to the rows that it has. */
#ifndef HAWK_BIGPOLY_H
#define HAWK_BIGPOLY_H

#include <stddef.h>
#include <stdint.h>

#include "fixed.h"
#include "pqrig_bounds.h"

#ifdef __SIZEOF_INT128__
typedef int64_t digit;
typedef uint64_t unsigned_digit;
typedef __int128 column;
#define DIGIT_BITS 56
#else
typedef int32_t digit;
typedef uint32_t unsigned_digit;
typedef int64_t column;
#define DIGIT_BITS 24
#endif

#define WORD_BITS  (DIGIT_BITS + 8)
#define DIGIT_MASK (((digit)1 << DIGIT_BITS) - 1)

typedef struct {
    digit *digits;
    size_t degree, rows;
} bigpoly;

static inline digit *bigpoly_row(const bigpoly *a, size_t row) {
    return a->digits + row * a->degree;
}

/* bits / DIGIT_BITS, for bits < 2^15, with no division for a taint check to wonder about. */
static inline size_t whole_digits(uint32_t bits) {
    PQRIG_ASSERT(bits < 1 << 15);
    return bits * ((1 << 21) / DIGIT_BITS + 1) >> 21;
}

static inline size_t rows_for(uint32_t bits) {
    return whole_digits(bits + DIGIT_BITS - 1);
}

/* Takes the low digit out of a column, and leaves the carry. */
static inline digit carry_on(column *sum) {
    const digit low = (digit)*sum & DIGIT_MASK;
    *sum >>= DIGIT_BITS;
    return low;
}

/* Wraps to [-2^(bits - 1), 2^(bits - 1)), and drops the rows that this frees. */
void bigpoly_wrap(bigpoly *a, uint32_t bits);

/* The bit length of the largest coefficient, a negative one counting as its complement. */
uint32_t bigpoly_size(const bigpoly *a);

/* out = ((a >> dropped) << 32) >> shift, for a secret shift. */
void bigpoly_to_fixed(fixed *out, const bigpoly *a, uint32_t dropped, uint32_t shift);

/* out(X^2) = a(X) a(-X): the field norm. */
void bigpoly_norm(bigpoly *out, const bigpoly *a);

/* out = deeper(X^2) a(-X) */
void bigpoly_lift(bigpoly *out, const bigpoly *deeper, const bigpoly *a);

/* out = k a, for a degree of at most 256. */
void bigpoly_multiply(bigpoly *out, const int32_t *k, const bigpoly *a);

/* a -= b << shift, where b has the rows of a that the shift leaves. The top digits of the result
 * have no sign yet: bigpoly_wrap must follow. */
void bigpoly_subtract_shifted(bigpoly *a, const bigpoly *b, uint32_t shift);

#endif
