/* SPDX-License-Identifier: MIT */
#ifndef ML_DSA_ZETAS_H
#define ML_DSA_ZETAS_H

#include <stdint.h>

#include "params.h"

/* Three constant factors, centred modulo Q, each followed by its fraction round(2^32 factor / Q).
 */
typedef int32_t twiddles[6];

/* -zetas[m], -zetas[2m] and -zetas[2m + 1], for m = 1, 4 to 7, 16 to 31 and 64 to 127. */
extern const twiddles quartet_zetas[1 + 4 + 16 + 64];

/* For the end of the inverse transform: the factor 2^32 / N and its fraction, which also undo
 * dot_product's Montgomery factor; then m = 1 again, with -zetas[1] times that factor. */
extern const int32_t final_zetas[2 + 6];

#endif
