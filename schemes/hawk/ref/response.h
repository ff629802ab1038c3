/* SPDX-License-Identifier: MIT */
/* Signing's steps 8 to 10: from w, as the inverse NTT leaves it, to s1. */
#ifndef HAWK_RESPONSE_H
#define HAWK_RESPONSE_H

#include <stdbool.h>
#include <stddef.h>

#include "ntt.h"

/* Centres the coefficients modulo Q. Returns a number that is negative if the first nonzero one is.
 * `w` may be the start of `residues`. */
int32_t normalise_w(int16_t w[N], const ntt_word residues[N]);

/* Negates w if `leading` is negative: of w and -w only one may verify. */
void break_symmetry(int16_t w[N], int32_t leading);

/* Replaces w, which is public by now, by s1 = (h1 - w) / 2. Returns whether that is in range.
 * h1 is w modulo 2, so this is (1 - w) / 2 rounded down. */
bool compress_w(int16_t w[N]);

#endif
