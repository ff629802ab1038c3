/* SPDX-License-Identifier: MIT */
/* The test of a secret key: an estimate of how long its product with a challenge can be.
 *
 * Ties between energies move the score by much, so every rounding here is part of the scheme. */
#ifndef HAETAE_SCORE_H
#define HAETAE_SCORE_H

#include "poly.h"

#define FFT_FRACTION_BITS 16

/* energy[brv(j)] is the sum of |f(exp(-i pi (2j + 1) / N))|^2 over the polynomials f of s, in fixed
 * point. It is taken modulo 2^32; a random key stays below 2^31 but for a negligible chance. */
void key_spectrum(uint32_t energy[N], const short_poly s[SECRET_POLYS]);

/* To be compared with KEY_BOUND. Out: below 2^25. */
uint32_t key_score(const uint32_t energy[N]);

#endif
