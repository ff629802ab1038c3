/* SPDX-License-Identifier: MIT */
/* Transforms of q00, from the half that a key holds. */
#ifndef HAWK_Q00_H
#define HAWK_Q00_H

#include "fixed.h"
#include "modp.h"

/* The first half of its spectrum. That has one of each pair of inverse roots, and the values at
 * those are equal. */
void transform_q00(int32_t out[N / 2], const int16_t q00[N / 2], const modulus *m);

/* The FFT of q00 2^shift, which is real, apart from rounding. */
void fft64_of_q00(fixed z[N], const int16_t q00[N / 2], unsigned shift);

#endif
