/* SPDX-License-Identifier: MIT */
#include "packed.h"

bool count_digits(uint32_t *counters, unsigned factor, const uint8_t *bytes, size_t count) {
    uint32_t seen = 0;
    for (size_t i = 0; i < count; i++) {
        const uint32_t digits = byte_counters[bytes[i]];
        seen |= digits;
        counters[i] += factor * digits;
    }
    return !(seen & NOT_DIGITS);
}
