/* SPDX-License-Identifier: MIT */
/* The signer's NTT, after chapter 4 of Boehm's thesis: signed 32-bit entries, sums left to grow,
 * and the last two layers left out. So a spectrum is N / 4 polynomials modulo X^4 - zeta.
 *
 * It serves for one product, w, whose coefficients have a standard deviation below 250. */
#ifndef HAWK_NTT_H
#define HAWK_NTT_H

#include "params.h"

#define Q 12289 /* a prime, 1 modulo 2048 */

#ifndef __ASSEMBLER__
#include <stdint.h>

typedef int32_t ntt_word;

/* Entries are at most 128 + (LOG_N - 2) Q / 2 in size. */
void ntt(ntt_word spectrum[N], const int8_t a[N]);

/* a = a b / 2^32, for results of ntt. Entries are at most Q / 2 + 3 in size. */
void ntt_multiply(ntt_word a[N], const ntt_word b[N]);

/* a -= b, for results of ntt_multiply. */
void ntt_subtract(ntt_word a[N], const ntt_word b[N]);

/* Takes the result of any function above. Gives N / 4 times the coefficients, below 28 Q in size:
 * the pass that centres them divides for free. */
void inverse_ntt(ntt_word a[N]);

/* That pass, for the inverse of a result of ntt. */
void ntt_to_bytes(int8_t out[N], const ntt_word a[N]);
#endif

#endif
