/* SPDX-License-Identifier: MIT */
#include "rice.h"

#include <string.h>

#include "params.h"
#include "pqrig_bounds.h"
#include "vector.h"

#define LANE_ONES 0x0001000100010001 /* in four lanes of 16 bits */

static inline uint64_t load64(const void *from) {
    uint64_t word;
    memcpy(&word, from, sizeof word);
    return word;
}

/* Writes whole words, so it needs 8 bytes of room past the last bit. Those are left zero. */
typedef struct {
    uint8_t *at;
    uint64_t pending;
    size_t held; /* fewer than 8 bits */
} bit_writer;

static inline void put(bit_writer *w, uint64_t bits, size_t count) {
    w->pending |= bits << w->held;
    memcpy(w->at, &w->pending, sizeof w->pending);
    w->held += count;
    w->at += w->held / 8;
    w->pending >>= w->held & ~7u;
    w->held %= 8;
}

size_t rice_encode(uint8_t *out, size_t size, const int16_t *values, size_t count, unsigned low) {
    PQRIG_ASSERT(count % 32 == 0 && count <= N && 5 <= low && low <= RICE_MAX_LOW);
    uint8_t code[N * (1 + RICE_MAX_LOW + RICE_MAX_RUN + 1) / 8 + 8];
    uint16_t folded[N];
    for (size_t i = 0; i < count; i += 32) {
        const vector a = load(values + i), b = load(values + i + 16);
        const int signs = _mm256_movemask_epi8(in_order(_mm256_packs_epi16(a, b)));
        memcpy(code + i / 8, &signs, sizeof signs);
        store(folded + i, a ^ _mm256_srai_epi16(a, 15));
        store(folded + i + 16, b ^ _mm256_srai_epi16(b, 15));
    }
    bit_writer writer = {code + count / 8, 0, 0};
    const uint64_t low_bits = (uint64_t)LANE_ONES * ((1u << low) - 1);
    for (size_t i = 0; i < count; i += 4)
        put(&writer, __builtin_ia32_pext_di(load64(folded + i), low_bits), 4 * low);
    for (size_t i = 0; i < count; i += 2) {
        const size_t first = folded[i] >> low, second = first + 1 + (folded[i + 1] >> low);
        put(&writer, (uint64_t)1 << first | (uint64_t)1 << second, second + 1);
    }
    const size_t length = 8 * (size_t)(writer.at - code) + writer.held, used = (length + 7) / 8;
    if (used > size)
        return 0;
    memcpy(out, code, used);
    memset(out + used, 0, size - used);
    return length;
}

/* Lists the places of the first `count` ones from byte `at` on, and up to 64 entries more. Returns
 * whether there are that many. They are taken eight at a time, to spare the branch predictor. */
static int find_ones(uint16_t *places, size_t count, const uint8_t *in, size_t at, size_t size) {
    size_t found = 0;
    for (; found < count && at < size; at += 8) {
        uint64_t word =
            at + 8 <= size ? load64(in + at) : load64(in + size - 8) >> 8 * (at + 8 - size);
        uint16_t *to = places + found;
        for (found += (size_t)__builtin_popcountll(word); word != 0; to += 8) {
            for (size_t i = 0; i < 8; i++, word &= word - 1) {
                size_t place = 8 * at + __builtin_ia32_tzcnt_u64(word);
                __asm__("" : "+r"(place)); /* a vector of these costs more than it saves */
                to[i] = (uint16_t)place;
            }
        }
    }
    return found >= count;
}

size_t rice_decode(int16_t *values, size_t count, const uint8_t *in, size_t size, unsigned low,
                   unsigned bits) {
    PQRIG_ASSERT(count % 32 == 0 && count <= N && bits <= low + 4);
    uint16_t ends[1 + N + 64];
    ends[0] = (uint16_t)(count * (low + 1) - 1);
    if (!find_ones(ends + 1, count, in, count * (low + 1) / 8, size))
        return 0;

    /* The unary section has been found, so reading a word past the binary one is safe. */
    const uint8_t *binary = in + count / 8;
    const uint64_t low_bits = (uint64_t)LANE_ONES * ((1u << low) - 1);
    for (size_t i = 0, at = 0; i < count; i += 4, at += 4 * low) {
        const uint64_t four = __builtin_ia32_pdep_di(load64(binary + at / 8) >> at % 8, low_bits);
        memcpy(values + i, &four, sizeof four);
    }
    vector all_runs = _mm256_setzero_si256();
    for (size_t i = 0; i < count; i += 16) {
        const vector runs = _mm256_add_epi16(load(ends + i + 1), ~load(ends + i));
        const vector high = _mm256_sll_epi16(runs, _mm_cvtsi32_si128((int)low));
        const vector signs = bits_to_masks((uint16_t)(in[i / 8] | in[i / 8 + 1] << 8));
        store(values + i, (load(values + i) | high) ^ signs);
        all_runs |= runs;
    }
    const vector too_long = _mm256_set1_epi16((int16_t)-(1 << (bits - low)));
    return _mm256_testz_si256(all_runs, too_long) ? ends[count] + 1u : 0;
}
