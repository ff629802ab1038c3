/* SPDX-License-Identifier: MIT */
/* Every fifth row starts at the same digit of a byte. Such rows are added where they lie, with a
 * counter for each digit, so only five sums have to be reduced and bitsliced. What a row's bytes
 * hold of its neighbours falls off the ends then. */
#include "packed.h"
#include "pqrig_byte_order.h"
#include "public_key.h"

#define EACH_COUNTER 0x1041041

/* A folded counter is at most 3 + 15, and a row adds at most 4, so it stays below 64. */
#define ROWS_PER_FOLD 11
_Static_assert(3 + 15 + 4 * ROWS_PER_FOLD < 64, "a counter fits its six bits");

static bool are_valid(const uint8_t *bytes, const uint8_t *end) {
    uint32_t excess = 0;
#pragma GCC unroll 4
    for (; end - bytes >= 4; bytes += 4) {
        /* A byte is 243 or more if it has its top bit, and its other seven reach 128 with 13. */
        const uint32_t four = load_le32(bytes);
        excess |= four & ((four & 0x7f7f7f7f) + 0x0d0d0d0d);
    }
    for (; bytes < end; bytes++)
        excess |= byte_digits[*bytes] & NOT_DIGITS;
    return !(excess & 0x80808080);
}

/* 4 is 1 modulo 3. */
static void fold(uint32_t *counters, size_t count) {
    for (size_t i = 0; i < count; i++)
        counters[i] = (counters[i] & 3 * EACH_COUNTER) + (counters[i] >> 2 & 15 * EACH_COUNTER);
}

static void add_counters(trits sum[WORDS(R)], const uint32_t *counters, size_t start) {
    for (size_t i = 0; i < R; i += 64) {
        trits word = ZERO_TRITS;
        for (size_t j = 0, at = start + i; j < LESSER(64, R - i); j++, at++)
            put_trit(&word, j, (counters[at / 5] >> at % 5 * 6 & 63) % 3);
        sum[i / 64] = add(sum[i / 64], word);
    }
}

bool add_key_rows(trits sum[WORDS(R)], const trits x[WORDS(K)], const uint8_t *pk) {
    for (size_t first = 0; first < 5; first++) {
        const size_t start = first * R % 5, count = PACKED(start + R);
        uint32_t counters[PACKED(4 + R)] = {0};
        for (size_t row = first, added = 0; row < K; row += 5) {
            const uint8_t *bytes = pk + row * R / 5;
            const unsigned factor = trit_at(x, row);
            if (!(factor ? count_digits(counters, factor, bytes, count)
                         : are_valid(bytes, bytes + count)))
                return false;
            if (factor && ++added % ROWS_PER_FOLD == 0)
                fold(counters, count);
        }
        add_counters(sum, counters, start);
    }
    return key_padding_is_zero(pk);
}
