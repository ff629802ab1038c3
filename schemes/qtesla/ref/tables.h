/* SPDX-License-Identifier: MIT */
#ifndef QTESLA_TABLES_H
#define QTESLA_TABLES_H

#include <stdint.h>

#include "params.h"

/* Entry i is 2^32 psi^brv(i), centred modulo Q: psi has order 2N and brv reverses log2(N) bits. */
extern const int32_t ntt_twiddles[N];

/* Row j is P(|x| < j) for the discrete Gaussian of deviation 8.5, in limbs of 31 bits, the most
 * significant first. Past row 0 no limb is zero. */
extern const uint32_t gauss_cdt[CDT_ROWS][CDT_LIMBS];

#endif
