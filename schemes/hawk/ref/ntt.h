/* SPDX-License-Identifier: MIT */
/* The signer's NTT. It serves for one product, w, whose coefficients have a standard deviation
 * below 250: Q / 2 is 24 of those. */
#ifndef HAWK_NTT_H
#define HAWK_NTT_H

#include <stdint.h>

#include "params.h"

#define Q 12289 /* a prime, 1 modulo 2048 */

/* The order and range of a spectrum's entries are the implementation's own. */
typedef int16_t ntt_word;

void ntt(ntt_word spectrum[N], const int8_t a[N]);

/* a *= b, for results of ntt. */
void ntt_multiply(ntt_word a[N], const ntt_word b[N]);

/* a -= b, for results of ntt_multiply. */
void ntt_subtract(ntt_word a[N], const ntt_word b[N]);

/* Takes the result of any function above. Gives coefficients in [0, Q). */
void inverse_ntt(ntt_word a[N]);

/* From [0, Q) to [-Q/2, Q/2]. */
static inline int16_t ntt_centred(ntt_word a) {
    return (int16_t)(a - (Q & (Q / 2 - a) >> 15));
}

#endif
