/* SPDX-License-Identifier: MIT */
/* The Golomb-Rice code of a list of public numbers. A negative number is coded by its complement.
 * There are three sections: the signs; the `low` lowest bits of each number; and the rest of each
 * in unary, as that many zeros and a one. The count is a multiple of 32, at most N. */
#ifndef HAWK_RICE_H
#define HAWK_RICE_H

#include <stddef.h>
#include <stdint.h>

#define RICE_MAX_LOW 10 /* and at least 5 */
#define RICE_MAX_RUN 15 /* of zeros, for one number */

/* Fills all `size` bytes, with zeros after the code. Returns its length in bits, or 0 if it does
 * not fit. No number may need a run longer than RICE_MAX_RUN. */
size_t rice_encode(uint8_t *out, size_t size, const int16_t *values, size_t count, unsigned low);

/* Returns the length of the code in bits; or 0 if it runs past `size` bytes, or has a number
 * outside [-2^bits, 2^bits). Needs bits <= low + 4. */
size_t rice_decode(int16_t *values, size_t count, const uint8_t *in, size_t size, unsigned low,
                   unsigned bits);

#endif
