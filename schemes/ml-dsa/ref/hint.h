/* SPDX-License-Identifier: MIT */
/* The hint h, and its place in a signature. */
#ifndef ML_DSA_HINT_H
#define ML_DSA_HINT_H

#include <stdbool.h>
#include <stdint.h>

#include "params.h"

/* A polynomial of zeros and ones: coefficient n is bit n % 32 of words[n / 32]. */
typedef struct {
    uint32_t words[N / 32];
} hint;

/* Algorithm 20. False if there are more than OMEGA ones. This makes h public, so z and r0 must have
 * passed their tests. */
bool hint_bit_pack(uint8_t y[OMEGA + K], const hint h[K]);

/* Algorithm 21. False unless y is the one encoding of some h. */
bool hint_bit_unpack(hint h[K], const uint8_t y[OMEGA + K]);

#endif
