/* SPDX-License-Identifier: MIT */
/* Constants that tools/tables/hawk.py writes, besides those of gauss.h, modp.h and solve.h. */
#ifndef HAWK_TABLES_H
#define HAWK_TABLES_H

#include <stdint.h>

#include "params.h"

/* Entry i is psi^brv(i) modulo Q: psi has order 2048, and brv reverses 10 bits. */
extern const int16_t ntt_twiddles[N];

/* In a layer of an FFT with B blocks, block b uses entry B + b. That is the real and imaginary part
 * of exp(i pi brv(2B + b) / 1024), times 2^31 or 2^32, and rounded. Entry 0 is not used. */
extern const int32_t fft32_roots[2][N / 2];
extern const int64_t fft64_roots[N / 2][2];

#endif
