/* SPDX-License-Identifier: MIT */
/* The compact encoding: five trits to a byte, the first lowest. Bytes from 243 up are invalid. */
#ifndef WAVE_PACKED_H
#define WAVE_PACKED_H

#include "tables.h"
#include "trits.h"

#define PACKED_LIMIT 243

/* x / 5. At -Os a compiler would emit a division, which constant-time code must not contain. */
INLINE uint32_t fifth(uint32_t x) {
    return (uint32_t)((uint64_t)x * 0xcccccccd >> 34);
}

/* PACKED, for a count that is not a constant. */
INLINE size_t packed_bytes(size_t count) {
    return fifth((uint32_t)count + 4);
}

/* Up to three entries of byte_digits, merged. */
INLINE trits planes_of(uint32_t digits) {
    return (trits){digits >> 16 & 0x7fff, digits & 0x7fff};
}

/* counters[i] += factor * byte_counters[bytes[i]]. Returns whether the bytes are valid. */
bool count_digits(uint32_t *counters, unsigned factor, const uint8_t *bytes, size_t count);

/* Lengthens a vector of `length` trits by the first `count` of the string. Returns whether the
 * bytes that hold them are valid. */
bool append_packed(trits *v, size_t length, const uint8_t *bytes, size_t count);

/* The same, twelve bytes at a time. It is all of append_packed unless there is a vector unit. */
INLINE bool append_packed_by_table(trits *v, size_t length, const uint8_t *bytes, size_t count) {
    uint32_t seen = 0;
    for (; count >= 60; count -= 60, length += 60) {
        trits word = ZERO_TRITS;
        for (unsigned place = 0; place < 60; place += 15, bytes += 3) {
            const uint32_t a = byte_digits[bytes[0]], b = byte_digits[bytes[1]],
                           c = byte_digits[bytes[2]];
            seen |= a | b | c;
            word = merged(word, shifted_up(planes_of(a | b << 5 | c << 10), place));
        }
        append(v, length, word);
    }
    if (count > 0) {
        trits word = ZERO_TRITS;
        for (size_t i = packed_bytes(count); i-- > 0;) {
            seen |= byte_digits[bytes[i]];
            word = merged(shifted_up(word, 5), planes_of(byte_digits[bytes[i]]));
        }
        append(v, length, first_trits(word, count));
    }
    return !(seen & NOT_DIGITS);
}

#endif
