/* SPDX-License-Identifier: MIT */
/* The constants that tools/tables/haetae.py works out. brv reverses 8 bits. */
#ifndef HAETAE_TABLES_H
#define HAETAE_TABLES_H

#include <stdint.h>

#include "fixed.h"
#include "params.h"
#include "rans.h"

/* A constant factor w in (-Q/2, Q/2), with round(2^32 w / Q) for Barrett's multiplication. */
typedef struct {
    int32_t value, quotient;
} twiddle;

extern const twiddle ntt_twiddles[N]; /* 426^brv(k) */
extern const twiddle ntt_scale;       /* 2^32 / N */
extern const twiddle ntt_scaled_root; /* that times ntt_twiddles[1] */

typedef struct {
    int32_t re, im;
} complex_int;

extern const complex_int fft_roots[N]; /* round(2^16 exp(-i pi brv(k) / N)) */
extern const uint8_t bit_reversed[N];  /* brv(k) */

/* round(65535 P(|x| < i + 1)), for a normal x of deviation 16 that is cut off at 65. */
#define CDT_ENTRIES 64
extern const uint16_t cdt[CDT_ENTRIES];

/* With n = N DIMENSION + 2, the number of Gaussians in a point: 1.5 / sqrt(n) and 1 / n^1.5. */
extern const fixed newton_offset, newton_slope;

/* High parts of z1, in the order -CUT_Z, ..., CUT_Z; and hints: 0, ..., CUT_H, -CUT_H, ..., -1. */
#define Z_SYMBOLS    (2 * CUT_Z + 1)
#define HINT_SYMBOLS (2 * CUT_H + 1)
extern const rans_symbol z_symbols[Z_SYMBOLS], hint_symbols[HINT_SYMBOLS];

#endif
