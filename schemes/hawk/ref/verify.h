/* SPDX-License-Identifier: MIT */
/* The parts of verification. Nothing here is secret, and every verifier must give the same verdict
 * on every input: no rounding may be moved. */
#ifndef HAWK_VERIFY_H
#define HAWK_VERIFY_H

#include <stdbool.h>

#include "encoding.h"
#include "modp.h"

/* N / 2 complex numbers in fixed point: the real parts, then the imaginary parts. As it stands,
 * that is also how a real polynomial enters the FFT. The order of a spectrum's entries is the
 * implementation's own.
 *
 * fft32 halves in every layer, so it gives the true transform over N / 2, and inverse_fft32 undoes
 * the true transform. Sums wrap. */
void fft32(int32_t z[N]);
void inverse_fft32(int32_t z[N]);

/* z = z y / d for real d, rounded towards zero and wrapped. Fails unless 0 < d < 2^30 and both
 * parts of every quotient are below 2^32 in size. Needs |y| < 2^30 in each part. */
bool multiply_and_divide(int32_t z[N], const int32_t y[N], const int32_t d[N / 2]);

/* s0 = round(h0 / 2 + q01 w1 / (2 q00)). Fails if that is outside [-2^S0_BITS, 2^S0_BITS). */
bool rebuild_s0(int16_t s0[N], const public_key *key, const int16_t w1[N], const int8_t h0[N]);

/* Spectra modulo one prime. */
typedef struct {
    _Alignas(VECTOR_ALIGNMENT) int32_t q00[N / 2];
    int32_t q01[N], w0[N], w1[N];
} norm_spectra;

typedef struct {
    int32_t numerator, denominator;
} fraction;

static inline fraction fraction_add(fraction a, fraction b, const modulus *m) {
    const int32_t left = modp_multiply(a.numerator, b.denominator, m);
    const int32_t right = modp_multiply(b.numerator, a.denominator, m);
    return (fraction){modp_add(left, right, m), modp_multiply(a.denominator, b.denominator, m)};
}

/* With u = q00 w0 + q01 w1, the sum of (u u* + w1 w1*) / (q00 R^3) over the first N / 2 roots.
 * The denominator is 0 if and only if a value of q00 is. */
fraction sum_norm_terms(const norm_spectra *spectra, const modulus *m);

/* Whether (h0 - 2 s0, w1) has a squared length of at most MAX_X_NORM under the key's quadratic
 * form. */
bool is_short(const public_key *key, const int16_t s0[N], const int8_t h0[N], const int16_t w1[N]);

#endif
