/* SPDX-License-Identifier: MIT */
/* Prefix codes for vectors that are mostly nonzero: the paper's 2TMR and 3TMR, and the Huffman code
 * of the NIST submission.
 *
 * An encoder returns the number of bytes, or 0 if `capacity` is too little. It may write zeros to
 * the rest of the capacity.
 *
 * A decoder fills ROOM(count) words and returns the number of bytes that the code takes, which may
 * be fewer than `length`. It returns 0 unless those bytes are just what the encoder would write. */
#ifndef WAVE_CODES_H
#define WAVE_CODES_H

#include "trits.h"

size_t encode_2tmr(uint8_t *out, size_t capacity, const trits *v, size_t count);
size_t encode_3tmr(uint8_t *out, size_t capacity, const trits *v, size_t count);
size_t encode_2023(uint8_t *out, size_t capacity, const trits *v, size_t count);

size_t decode_2tmr(trits *v, size_t count, const uint8_t *in, size_t length);
size_t decode_3tmr(trits *v, size_t count, const uint8_t *in, size_t length);
size_t decode_2023(trits *v, size_t count, const uint8_t *in, size_t length);

#endif
