/* SPDX-License-Identifier: MIT */
/* Bit streams, a register at a time. The first bit of a byte is its highest if `high_first`, and
 * the next bit of a register is then its highest too. */
#ifndef WAVE_BITS_H
#define WAVE_BITS_H

#include <string.h>

#include "pqrig_bounds.h"
#include "trits.h"

typedef uintptr_t bits;

#define REGISTER_BITS (8 * sizeof(bits))
#define USABLE_BITS   (REGISTER_BITS - 7) /* wherever in a byte they start */

INLINE bits in_stream_order(bool high_first, bits x) {
    if (!high_first)
        return x;
    return sizeof x == 8 ? (bits)__builtin_bswap64(x) : __builtin_bswap32((uint32_t)x);
}

/* For 0 < count < REGISTER_BITS. */
INLINE bits next_bits(bool high_first, bits x, unsigned count) {
    PQRIG_ASSERT(0 < count && count < REGISTER_BITS);
    return high_first ? x >> (REGISTER_BITS - count) : x & (((bits)1 << count) - 1);
}

INLINE bits without_bits(bool high_first, bits x, unsigned count) {
    return high_first ? x << count : x >> count;
}

/* `count` > 0 bits, placed to follow the first `before` of a register. */
INLINE bits placed_bits(bool high_first, bits value, unsigned count, unsigned before) {
    return value << (high_first ? REGISTER_BITS - before - count : before);
}

/* The stream from bit `at` on. Past its end, it reads as zeros. */
INLINE bits load_bits(bool high_first, const uint8_t *in, size_t length, size_t at) {
    bits x = 0;
    if (__builtin_expect(at / 8 + sizeof x <= length, 1))
        __builtin_memcpy(&x, in + at / 8, sizeof x);
    else
        for (size_t i = length; i > at / 8; i--)
            x = x << 8 | in[i - 1];
    return without_bits(high_first, in_stream_order(high_first, x), at % 8);
}

/* Writes as much as fits, from byte `at` on. */
INLINE void store_bits(bool high_first, uint8_t *out, size_t capacity, size_t at, bits x) {
    x = in_stream_order(high_first, x);
    if (__builtin_expect(at + sizeof x <= capacity, 1))
        __builtin_memcpy(out + at, &x, sizeof x);
    else
        for (; at < capacity; at++, x >>= 8)
            out[at] = (uint8_t)x;
}

#endif
