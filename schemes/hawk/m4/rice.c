/* SPDX-License-Identifier: MIT */
/* A pass for each section, on two numbers or a word of bits at a time. The Cortex-M4 reads and
 * writes words at any address. */
#include "rice.h"

#include <string.h>

#include "params.h"
#include "pqrig_bounds.h"

#define HALF_ONES 0x00010001u

static inline uint32_t load32(const void *from) {
    uint32_t word;
    __builtin_memcpy(&word, from, sizeof word);
    return word;
}

static inline void store32(void *to, uint32_t word) {
    __builtin_memcpy(to, &word, sizeof word);
}

/* Complements the halves whose lowest bit is set in `signs`. */
static inline uint32_t complement(uint32_t pair, uint32_t signs) {
    return pair ^ (signs & HALF_ONES) * 0xffff;
}

size_t rice_encode(uint8_t *out, size_t size, const int16_t *values, size_t count, unsigned low) {
    PQRIG_ASSERT(count % 32 == 0 && count <= N && 5 <= low && low <= RICE_MAX_LOW);
    size_t at = count * (low + 1);
    if (at + count > 8 * size)
        return 0;
    memset(out, 0, size);

    /* A word spills into the unary section, but only zeros do. */
    const uint32_t low_bits = (1u << low) - 1;
    uint8_t *binary = out + count / 8;
    uint32_t pending = 0, held = 0;
    for (size_t i = 0; i < count; i += 8) {
        uint32_t signs = 0;
        for (size_t j = 0; j < 8; j += 2) {
            const uint32_t pair = load32(values + i + j), folded = complement(pair, pair >> 15);
            signs |= (pair >> 15 & HALF_ONES) << j;
            pending |= ((folded & low_bits) | (folded >> 16 & low_bits) << low) << held;
            store32(binary, pending);
            held += 2 * low;
            binary += held / 8;
            pending >>= held & ~7u;
            held %= 8;
        }
        out[i / 8] = (uint8_t)(signs | signs >> 15);
    }
#pragma GCC unroll 4
    for (const int16_t *value = values; value < values + count; value++, at++) {
        at += (uint32_t)(*value ^ *value >> 15) >> low;
        if (at / 8 >= size)
            return 0;
        out[at / 8] |= (uint8_t)(1 << at % 8);
    }
    return at;
}

/* The 32 bits from byte `at` on, the first on top. Those past the end are zero. */
static inline uint32_t reversed_word(const uint8_t *in, size_t at, size_t size) {
    uint32_t word = at + 4 <= size ? load32(in + at) : load32(in + size - 4) >> 8 * (at + 4 - size);
    __asm__("rbit %0, %0" : "+r"(word));
    return word;
}

/* Writes the length of each run, which must be below `limit`. Returns the bit after the last. */
static size_t read_runs(int16_t *runs, size_t count, const uint8_t *in, size_t at, size_t size,
                        uint32_t limit) {
    const int16_t *end = runs + count;
    uint32_t all_runs = 0, start = 0; /* of the current run, counted from this word */
    for (; at < size; at += 4, start -= 32) {
        for (uint32_t word = reversed_word(in, at, size); word != 0;) {
            const uint32_t place = (uint32_t)__builtin_clz(word);
            word ^= 0x80000000u >> place;
            all_runs |= place - start;
            *runs++ = (int16_t)(place - start);
            start = place + 1;
            if (runs == end)
                return all_runs < limit ? 8 * at + start : 0;
        }
    }
    return 0;
}

size_t rice_decode(int16_t *values, size_t count, const uint8_t *in, size_t size, unsigned low,
                   unsigned bits) {
    PQRIG_ASSERT(count % 32 == 0 && count <= N && bits <= low + 4);
    const size_t length =
        read_runs(values, count, in, count * (low + 1) / 8, size, 1u << (bits - low));
    if (length == 0)
        return 0;
    /* The unary section has been found, so reading a word past the binary one is safe. */
    const uint32_t low_bits = (1u << low) - 1;
    for (size_t i = 0, at = count; i < count; i += 8) {
        const uint32_t signs = in[i / 8] | (uint32_t)in[i / 8] << 15;
        for (size_t j = 0; j < 8; j += 2, at += 2 * low) {
            const uint32_t two = load32(in + at / 8) >> at % 8;
            const uint32_t lows = (two & low_bits) | (two >> low & low_bits) << 16;
            store32(values + i + j, complement(load32(values + i + j) << low | lows, signs >> j));
        }
    }
    return length;
}
