/* SPDX-License-Identifier: MIT */
/* Entries are in [0, Q) throughout, and in bit-reversed order. */
#include "ntt.h"

#include <stddef.h>

#include "compiler.h"
#include "pqrig_bounds.h"
#include "tables.h"

/* x modulo Q, for x <= 2 Q^2. The estimate of the quotient is exact because x Q < 2^42. */
static ntt_word reduce(int32_t x) {
    PQRIG_ASSERT_RANGE(&x, 1, 0, 2 * Q * Q);
    const uint32_t reciprocal = (1ull << 42) / Q + 1;
    return (ntt_word)(x - Q * (int32_t)((uint64_t)(uint32_t)x * reciprocal >> 42));
}

/* x modulo Q, for -Q <= x < Q. */
static ntt_word lifted(int32_t x) {
    PQRIG_ASSERT_RANGE(&x, 1, -Q, Q - 1);
    return (ntt_word)(x + (Q & x >> 31));
}

/* A step of its own in table 3.3 of Boehm's thesis. */
static NOINLINE void widen(ntt_word wide[N], const int8_t a[N]) {
    for (size_t i = 0; i < N; i++)
        wide[i] = lifted(a[i]);
}

void ntt(ntt_word spectrum[N], const int8_t a[N]) {
    widen(spectrum, a);
    for (size_t blocks = 1, span = N / 2; span > 0; blocks *= 2, span /= 2) {
        for (size_t block = 0; block < blocks; block++) {
            const int32_t twiddle = ntt_twiddles[blocks + block];
            ntt_word *x = spectrum + 2 * span * block, *y = x + span;
            for (size_t j = 0; j < span; j++) {
                const int32_t product = reduce(y[j] * twiddle);
                y[j] = lifted(x[j] - product);
                x[j] = lifted(x[j] + product - Q);
            }
        }
    }
    PQRIG_ASSERT_RANGE(spectrum, N, 0, Q - 1);
}

void ntt_multiply(ntt_word a[N], const ntt_word b[N]) {
    for (size_t i = 0; i < N; i++)
        a[i] = reduce(a[i] * b[i]);
}

void ntt_subtract(ntt_word a[N], const ntt_word b[N]) {
    for (size_t i = 0; i < N; i++)
        a[i] = lifted(a[i] - b[i]);
}

/* The inverse of a twiddle is minus its mirror image in the layer. */
void inverse_ntt(ntt_word a[N]) {
    for (size_t blocks = N / 2, span = 1; blocks > 0; blocks /= 2, span *= 2) {
        for (size_t block = 0; block < blocks; block++) {
            const int32_t twiddle = ntt_twiddles[2 * blocks - 1 - block];
            ntt_word *x = a + 2 * span * block, *y = x + span;
            for (size_t j = 0; j < span; j++) {
                const int32_t difference = y[j] - x[j] + Q;
                x[j] = lifted(x[j] + y[j] - Q);
                y[j] = reduce(difference * twiddle);
            }
        }
    }
    const int32_t n_inverse = Q - (Q - 1) / N;
    for (size_t i = 0; i < N; i++)
        a[i] = reduce(a[i] * n_inverse);
    PQRIG_ASSERT_RANGE(a, N, 0, Q - 1);
}
