/* SPDX-License-Identifier: MIT */
/* Tables for bytes and prefix codes. They are indexed by public data, and by the signer's. */
#ifndef WAVE_TABLES_H
#define WAVE_TABLES_H

#include <stdint.h>

#include "params.h"

/* The number whose base-3 digits are these five bits. */
extern const uint8_t bits_in_base_3[32];

/* A byte's five digits: their low plane from bit 0 and their high plane from bit 16. A byte of 243
 * or more has only the top bit, which a shift to the left discards. */
extern const uint32_t byte_digits[256];
#define NOT_DIGITS 0x80000000

/* The same digits, each in six bits of its own; or NOT_DIGITS. */
extern const uint32_t byte_counters[256];

/* The four trits that the 2023 hash takes from a byte below 243, laid out as in byte_digits. */
extern const uint32_t legacy_digits[256];

/* A prefix code's word for the group with planes hi and lo is entry 8 hi + lo: its length in the
 * low four bits, and above them its bits as they lie in the stream. */
extern const uint16_t words_2tmr[64], words_3tmr[64], words_2023[64];

/* For the next CODE_WINDOW bits of a stream, all the whole words in them: the number of bits that
 * they take (6 bits), the number of trits (6 bits), and the low and high planes (10 bits each). */
#define CODE_WINDOW 10
extern const uint32_t runs_2tmr[1 << CODE_WINDOW], runs_3tmr[1 << CODE_WINDOW],
    runs_2023[1 << CODE_WINDOW];

#endif
