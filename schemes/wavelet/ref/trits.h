/* SPDX-License-Identifier: MIT */
/* Bitsliced arithmetic modulo 3. A vector is an array of words of 64 trits, zero past its end. */
#ifndef WAVE_TRITS_H
#define WAVE_TRITS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "params.h"
#include "pqrig_bounds.h"

#if __BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__
#error "words are taken to lie in memory with their low byte first"
#endif

#define INLINE static inline __attribute__((always_inline))

/* Trit i is the sum of bit i of each plane: (hi, lo) is (0, 0), (0, 1) or (1, 1). */
typedef struct {
    uint64_t hi, lo;
} trits;

#define ZERO_TRITS ((trits){0, 0})

/* The words for a vector that is made by `append`, which writes one ahead. */
#define ROOM(count) (WORDS(count) + 1)

/* The formulas, for any type with two planes. They are those of Boothby and Bradshaw, "Bitslicing
 * and the Method of Four Russians Over Larger Finite Fields": six operations for a sum. */
#define DEFINE_ARITHMETIC(type, plus, minus, times)                                                \
    INLINE type plus(type a, type b) {                                                             \
        return (type){(a.lo ^ b.hi) & (a.hi ^ b.lo), (a.lo ^ b.lo) | (a.lo ^ b.hi ^ a.hi)};        \
    }                                                                                              \
    INLINE type minus(type a, type b) {                                                            \
        return (type){(a.lo ^ b.lo ^ b.hi) & (a.hi ^ b.lo), (a.lo ^ b.lo) | (a.hi ^ b.hi)};        \
    }                                                                                              \
    INLINE type times(type a, type b) {                                                            \
        return (type){(a.hi ^ b.hi) & (a.lo & b.lo), a.lo & b.lo};                                 \
    }

DEFINE_ARITHMETIC(trits, add, subtract, multiply)

INLINE trits negate(trits a) {
    return (trits){a.hi ^ a.lo, a.lo};
}

INLINE trits masked(trits a, uint64_t mask) {
    return (trits){a.hi & mask, a.lo & mask};
}

/* For count < 64. */
INLINE trits first_trits(trits a, unsigned count) {
    PQRIG_ASSERT(count < 64);
    return masked(a, ((uint64_t)1 << count) - 1);
}

INLINE trits shifted_down(trits a, unsigned places) {
    return (trits){a.hi >> places, a.lo >> places};
}

INLINE trits shifted_up(trits a, unsigned places) {
    return (trits){a.hi << places, a.lo << places};
}

/* The sum of two words that are nowhere both nonzero. */
INLINE trits merged(trits a, trits b) {
    return (trits){a.hi | b.hi, a.lo | b.lo};
}

/* A word that holds `value` < 3 in every place. */
INLINE trits repeated(unsigned value) {
    PQRIG_ASSERT(value < 3);
    return (trits){-(uint64_t)(value >> 1), -(uint64_t)((value + 1) >> 1)};
}

INLINE unsigned trit_of(trits word, unsigned place) {
    word = shifted_down(word, place);
    return (word.hi & 1) + (word.lo & 1);
}

/* These two go by bytes, since a 32-bit processor shifts a plane slowly. */
INLINE unsigned trit_at(const trits *v, size_t at) {
    const uint8_t *hi = (const uint8_t *)(v + at / 64) + at % 64 / 8, *lo = hi + sizeof v->hi;
    return (*hi >> at % 8 & 1) + (*lo >> at % 8 & 1);
}

/* Sets a trit that was zero. No branch or address depends on the value. */
INLINE void put_trit(trits *v, size_t at, unsigned value) {
    PQRIG_ASSERT(value < 3 && trit_at(v, at) == 0);
    uint8_t *hi = (uint8_t *)(v + at / 64) + at % 64 / 8, *lo = hi + sizeof v->hi;
    *hi |= (uint8_t)(value >> 1 << at % 8);
    *lo |= (uint8_t)((value + 1) >> 1 << at % 8);
}

/* Lengthens a vector of `length` trits by up to 64. An empty vector is one word of zeros. */
INLINE void append(trits *v, size_t length, trits more) {
    v += length / 64;
    v[0] = merged(v[0], shifted_up(more, length % 64));
    v[1] = shifted_down(shifted_down(more, 1), 63 - length % 64);
}

/* The 64 trits from `at` < `end` on, with zeros for those from `end` on, which are not read. */
INLINE trits window(const trits *v, size_t at, size_t end) {
    PQRIG_ASSERT(at < end);
    trits word = shifted_down(v[at / 64], at % 64);
    if ((at | 63) + 1 < end)
        word = merged(word, shifted_up(shifted_up(v[at / 64 + 1], 1), 63 - at % 64));
    return end - at < 64 ? first_trits(word, end - at) : word;
}

/* Lengthens a vector of `length` trits by those from `start` to `end` of another. */
void append_range(trits *v, size_t length, const trits *from, size_t start, size_t end);

/* The same, onto an empty vector. */
INLINE void copy_range(trits *v, const trits *from, size_t start, size_t end) {
    v[0] = ZERO_TRITS;
    append_range(v, 0, from, start, end);
}

/* The number of nonzero trits. */
size_t weight_of(const trits *v, size_t words);

/* Replaces each pair of neighbours by its sum and its difference. An odd last trit is kept. */
void hat(trits *v, size_t count);

#endif
