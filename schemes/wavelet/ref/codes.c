/* SPDX-License-Identifier: MIT */
#include "codes.h"

#include "bits.h"
#include "tables.h"

/* So many words, or runs of words, fit in a register; and so do their trits. */
#define STEPS (USABLE_BITS / CODE_WINDOW)

typedef struct {
    unsigned group; /* trits to a word */
    /* The paper's codes fill the last group with zeros, and start at the top of a byte. The 2023
     * code gives each trit left over two bits, and starts at the bottom. */
    bool of_paper;
    const uint16_t *words;
    const uint32_t *runs;
} code;

#define CODE_2TMR ((code){2, true, words_2tmr, runs_2tmr})
#define CODE_3TMR ((code){3, true, words_3tmr, runs_3tmr})
#define CODE_2023 ((code){3, false, words_2023, runs_2023})

/* How many of `count` trits go in groups. */
INLINE size_t grouped(code c, size_t count) {
    return c.of_paper ? count : count - count % c.group;
}

/* The entry for the group at the start of two planes. */
INLINE unsigned word_for(code c, bits hi, bits lo) {
    return c.words[8 * next_bits(false, hi, c.group) + next_bits(false, lo, c.group)];
}

INLINE trits trits_of_run(uint32_t run) {
    return (trits){run >> 22, run >> 12 & 1023};
}

INLINE size_t encode(code c, uint8_t *out, size_t capacity, const trits *v, size_t count) {
    const size_t end = grouped(c, count);
    size_t written = 0;
    bits pending = 0;
    unsigned held = 0;
    for (size_t at = 0; at < end;) {
        const trits next = window(v, at, end);
        const size_t stop = LESSER(at + REGISTER_BITS - REGISTER_BITS % c.group, end);
        for (bits hi = (bits)next.hi, lo = (bits)next.lo; at < stop;) {
            for (unsigned step = 0; step < STEPS && at < stop; step++, at += c.group) {
                const unsigned word = word_for(c, hi, lo);
                pending |= placed_bits(c.of_paper, word >> 4, word & 15, held);
                held += word & 15;
                hi >>= c.group;
                lo >>= c.group;
            }
            store_bits(c.of_paper, out, capacity, written, pending);
            pending = without_bits(c.of_paper, pending, held & ~7u);
            written += held / 8;
            held %= 8;
        }
    }
    for (size_t at = end; at < count; at++, held += 2)
        pending |= placed_bits(c.of_paper, trit_at(v, at), 2, held);
    store_bits(c.of_paper, out, capacity, written, pending);
    written += CEILING(held, 8);
    return written <= capacity ? written : 0;
}

/* A code that is cut short goes on in zeros, and is found out at the end. */
INLINE size_t decode(code c, trits *v, size_t count, const uint8_t *in, size_t length) {
    size_t at = 0, used = 0;
    v[0] = ZERO_TRITS;
    while (at + STEPS * CODE_WINDOW <= count) { /* a run has no more trits than bits */
        bits next = load_bits(c.of_paper, in, length, used), hi = 0, lo = 0;
        unsigned found = 0;
        for (unsigned step = 0; step < STEPS; step++) {
            const uint32_t run = c.runs[next_bits(c.of_paper, next, CODE_WINDOW)];
            next = without_bits(c.of_paper, next, run & 63);
            used += run & 63;
            hi |= (bits)trits_of_run(run).hi << found;
            lo |= (bits)trits_of_run(run).lo << found;
            found += run >> 6 & 63;
        }
        append(v, at, (trits){hi, lo});
        at += found;
    }
    for (; at < grouped(c, count); at += c.group) {
        const bits next = load_bits(c.of_paper, in, length, used);
        const uint32_t run = c.runs[next_bits(c.of_paper, next, CODE_WINDOW)];
        const trits group = first_trits(trits_of_run(run), c.group);
        if (count - at < c.group && group.lo >> (count - at))
            return 0; /* the filler is not zero */
        append(v, at, group);
        used += word_for(c, (bits)group.hi, (bits)group.lo) & 15;
    }
    for (; at < count; at++, used += 2) {
        const bits value = next_bits(c.of_paper, load_bits(c.of_paper, in, length, used), 2);
        if (value == 3)
            return 0;
        append(v, at, first_trits(repeated((unsigned)value), 1));
    }
    const size_t bytes = CEILING(used, 8);
    return bytes <= length && load_bits(c.of_paper, in, bytes, used) == 0 ? bytes : 0;
}

size_t encode_2tmr(uint8_t *out, size_t capacity, const trits *v, size_t count) {
    return encode(CODE_2TMR, out, capacity, v, count);
}

size_t encode_3tmr(uint8_t *out, size_t capacity, const trits *v, size_t count) {
    return encode(CODE_3TMR, out, capacity, v, count);
}

size_t encode_2023(uint8_t *out, size_t capacity, const trits *v, size_t count) {
    return encode(CODE_2023, out, capacity, v, count);
}

size_t decode_2tmr(trits *v, size_t count, const uint8_t *in, size_t length) {
    return decode(CODE_2TMR, v, count, in, length);
}

size_t decode_3tmr(trits *v, size_t count, const uint8_t *in, size_t length) {
    return decode(CODE_3TMR, v, count, in, length);
}

size_t decode_2023(trits *v, size_t count, const uint8_t *in, size_t length) {
    return decode(CODE_2023, v, count, in, length);
}
