/* SPDX-License-Identifier: MIT */
/* The public matrix M: K rows of R trits, packed as one string, so that rows share bytes. */
#ifndef WAVE_PUBLIC_KEY_H
#define WAVE_PUBLIC_KEY_H

#include "trits.h"

/* Rows must be written in order. */
void write_key_row(uint8_t *pk, size_t index, const trits row[WORDS(R)]);

/* Returns whether the row's bytes are valid. */
bool read_key_row(trits row[ROOM(R)], const uint8_t *pk, size_t index);

/* Whether the digits after the last row are zero. */
bool key_padding_is_zero(const uint8_t *pk);

/* sum += x * M, reading the whole key once. Returns whether it is valid. */
bool add_key_rows(trits sum[WORDS(R)], const trits x[WORDS(K)], const uint8_t *pk);

#endif
