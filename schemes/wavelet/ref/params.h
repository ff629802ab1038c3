/* SPDX-License-Identifier: MIT */
/* What follows from a set's numbers. */
#ifndef WAVE_PARAMS_H
#define WAVE_PARAMS_H

#include "set.h"

#define HALF  (N / 2)
#define K     (K_U + K_V) /* the public matrix has K rows */
#define R     (N - K)     /* of R trits */
#define ZEROS (N - WEIGHT)

#define U_CHECKS (HALF - K_U)
#define V_CHECKS (HALF - K_V)
#define U_FREE   (U_CHECKS + SURPLUS)
#define V_FREE   (V_CHECKS + SURPLUS)

#define CEILING(a, b) (((a) + (b) - 1) / (b))
#define LESSER(a, b)  ((a) < (b) ? (a) : (b))

#define WORDS(count)  CEILING(count, 64) /* bitsliced */
#define PACKED(count) CEILING(count, 5)  /* bytes */

#define SEED_BYTES 32
#define PK_BYTES   PACKED(K *R)

/* The longest codes of `count` trits with at most ZEROS zeros: a group without a zero takes at most
 * 3 or 4 bits, and each zero, the filler's too, adds at most 2 or 3. */
#define MOST_2TMR_BYTES(count) CEILING(3 * CEILING(count, 2) + 2 * (ZEROS + 1), 8)
#define MOST_3TMR_BYTES(count) CEILING(4 * CEILING(count, 3) + 3 * (ZEROS + 2), 8)
#define MOST_2023_BYTES(count) CEILING(4 * CEILING(count, 3) + 2 * ZEROS, 8)

#define LONG_SIG_BYTES (SALT_BYTES + (FORMAT_2023 ? MOST_2023_BYTES(N) : MOST_3TMR_BYTES(N)))

#endif
