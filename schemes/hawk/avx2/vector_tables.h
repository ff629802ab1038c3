/* SPDX-License-Identifier: MIT */
/* Constants that tools/tables/hawk_avx2.py writes. Twiddles are indexed as in the portable code. */
#ifndef HAWK_VECTOR_TABLES_H
#define HAWK_VECTOR_TABLES_H

#include <stdint.h>

#include "params.h"

/* The signer's twiddles and their inverses, times 2^16 modulo Q, centred. */
extern const int16_t forward_twiddles[N], inverse_twiddles[N];

/* For each of P0 and P1, the twiddles w in [0, p), and w 2^32 / p rounded down. */
extern const uint32_t p0_twiddles[N], p0_quotients[N], p1_twiddles[N], p1_quotients[N];

#endif
