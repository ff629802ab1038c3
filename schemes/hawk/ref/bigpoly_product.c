/* SPDX-License-Identifier: MIT */
/* Schoolbook products. As the degree halves, coefficients double in length, so a polynomial is
 * never more than some hundred digits: too few for residues and NTTs to pay. */
#include "bigpoly.h"

#include "pqrig_bounds.h"
#include "pqrig_wipe.h"

#define ALWAYS_INLINE inline __attribute__((always_inline))

/* A row of 2 degree digits, of which entry degree + i is the coefficient of X^i, for negative i
 * too. This one is of a(-X). */
static void unroll_flipped(digit *out, const bigpoly *a) {
    const size_t degree = a->degree;
    for (size_t row = 0; row < a->rows; row++, out += 2 * degree) {
        for (size_t i = 0; i < degree; i++) {
            out[degree + i] = i % 2 ? -bigpoly_row(a, row)[i] : bigpoly_row(a, row)[i];
            out[i] = -out[degree + i];
        }
    }
}

/* out[i] = the sum of a[out_step i - b_step j] b[j], for an unrolled a. A column has at most 2^10
 * terms, each below 2^(2 DIGIT_BITS). */
static ALWAYS_INLINE void convolve(bigpoly *out, const bigpoly *a, const bigpoly *b,
                                   size_t out_step, size_t b_step) {
    for (size_t i = 0; i < out->degree; i++) {
        column sum = 0;
        for (size_t row = 0; row < out->rows; row++) {
            const size_t lowest = row < a->rows ? 0 : row - a->rows + 1;
            for (size_t b_row = lowest; b_row <= row && b_row < b->rows; b_row++) {
                const digit *x = bigpoly_row(a, row - b_row) + a->degree / 2 + out_step * i;
                const digit *y = bigpoly_row(b, b_row);
                for (size_t j = 0; j < b->degree; j++)
                    sum += (column) * (x - b_step * j) * y[j];
            }
            bigpoly_row(out, row)[i] = carry_on(&sum);
        }
    }
    bigpoly_wrap(out, (uint32_t)(DIGIT_BITS * out->rows));
}

void bigpoly_norm(bigpoly *out, const bigpoly *a) {
    digit unrolled[2 * a->degree * a->rows];
    unroll_flipped(unrolled, a);
    convolve(out, &(bigpoly){unrolled, 2 * a->degree, a->rows}, a, 2, 1);
    PQRIG_WIPE(unrolled);
}

void bigpoly_lift(bigpoly *out, const bigpoly *deeper, const bigpoly *a) {
    digit unrolled[2 * a->degree * a->rows];
    unroll_flipped(unrolled, a);
    convolve(out, &(bigpoly){unrolled, 2 * a->degree, a->rows}, deeper, 1, 2);
    PQRIG_WIPE(unrolled);
}

/* Most of the solver's time is here, so small degrees get code of their own, and the inner loop
 * takes several terms at a time. A column is below 256 2^31 2^DIGIT_BITS, carry and all. */
static ALWAYS_INLINE void multiply(bigpoly *out, const digit *k, const bigpoly *a, size_t degree,
                                   size_t terms) {
    const size_t rows = out->rows, shared = a->rows < rows ? a->rows : rows;
    for (size_t i = 0; i < degree; i++) {
        const digit *y = a->digits;
        digit *to = out->digits + i;
        column sum = 0;
        for (size_t row = 0; row < shared; row++, to += degree) {
            for (const digit *x = k + degree + i; x > k + i; x -= terms, y += terms)
                for (size_t j = 0; j < terms; j++)
                    sum += (column) * (x - j) * y[j];
            *to = carry_on(&sum);
        }
        for (size_t row = shared; row < rows; row++, to += degree)
            *to = carry_on(&sum);
    }
}

void bigpoly_multiply(bigpoly *out, const int32_t *k, const bigpoly *a) {
    PQRIG_ASSERT(a->degree <= 256);
    const size_t degree = a->degree;
    digit unrolled[2 * degree];
    for (size_t i = 0; i < degree; i++) {
        unrolled[degree + i] = k[i];
        unrolled[i] = (digit)(0 - (unsigned_digit)k[i]);
    }
    if (degree == 2)
        multiply(out, unrolled, a, 2, 2);
    else if (degree == 4)
        multiply(out, unrolled, a, 4, 4);
    else
        multiply(out, unrolled, a, degree, 8);
    bigpoly_wrap(out, (uint32_t)(DIGIT_BITS * out->rows));
    PQRIG_WIPE(unrolled);
}
