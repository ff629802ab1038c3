/* SPDX-License-Identifier: MIT */
/* The code of s. A coefficient is its sign, the LOW_BITS low bits of its magnitude, as many zeros
 * as the rest of the magnitude, and a one. Bytes fill from the top, and zeros complete the last. */
#ifndef SQUIRRELS_ENCODING_H
#define SQUIRRELS_ENCODING_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "params.h"

#define MAGNITUDE_LIMIT (UNARY_LIMIT << LOW_BITS)

/* For magnitudes below MAGNITUDE_LIMIT. Returns the length, or 0 if it would exceed `room`. */
size_t encode(uint8_t *code, size_t room, const int32_t s[N]);

/* Fails unless these bytes are exactly what encode makes of some s. */
bool decode(int32_t s[N], const uint8_t *code, size_t length);

#endif
