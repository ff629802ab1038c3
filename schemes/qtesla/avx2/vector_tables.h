/* SPDX-License-Identifier: MIT */
#ifndef QTESLA_VECTOR_TABLES_H
#define QTESLA_VECTOR_TABLES_H

#include <stdint.h>

#include "params.h"

/* Twiddle m is w = psi^brv(m) in [0, Q), and its quotient is floor(2^32 w / Q).
 *
 * The wide tables hold twiddles 0 to N/8 - 1 in order; those serve spans of 8 and more. The narrow
 * tables hold the rest, as seven vectors for each block of 64 coefficients. For lane l of block b,
 * with m = N/8 + 8b + l, these are twiddles m, 2m, 2m + 1, 4m, ..., 4m + 3. */
extern const uint32_t ntt_wide_twiddles[N / 8], ntt_wide_quotients[N / 8];
extern _Alignas(32) const uint32_t ntt_narrow_twiddles[7 * N / 8], ntt_narrow_quotients[7 * N / 8];

/* The positions of the bits set in the index, in rising order from the low end, 4 bits each. */
extern const uint32_t set_bit_positions[256];

#endif
