/* SPDX-License-Identifier: MIT */
#include "public_key.h"

#include <string.h>

#include "api.h"
#include "packed.h"

static const uint8_t powers_of_3[] = {1, 3, 9, 27, 81, 243};

static uint8_t low_five_packed(trits word) {
    return bits_in_base_3[word.hi & 31] + bits_in_base_3[word.lo & 31];
}

void write_key_row(uint8_t *pk, size_t index, const trits row[WORDS(R)]) {
    const unsigned taken = index * R % 5;
    size_t at = 0;
    pk += index * R / 5;
    if (taken) {
        *pk++ += low_five_packed(shifted_up(row[0], taken));
        at = 5 - taken;
    }
    while (at < R) {
        trits word = window(row, at, R);
        for (unsigned i = 0; i < 12 && at < R; i++, at += 5, word = shifted_down(word, 5))
            *pk++ = low_five_packed(word);
    }
}

bool read_key_row(trits row[ROOM(R)], const uint8_t *pk, size_t index) {
    const uint32_t start = (uint32_t)index * R, taken = start - 5 * fifth(start), rest = 5 - taken;
    pk += fifth(start);
    row[0] = shifted_down(planes_of(byte_digits[*pk]), taken);
    return append_packed(row, rest, pk + 1, R - rest) && *pk < PACKED_LIMIT;
}

bool key_padding_is_zero(const uint8_t *pk) {
    return pk[PK_BYTES - 1] < powers_of_3[(K * R - 1) % 5 + 1];
}

int wave_load_key(trits *loaded, const uint8_t *pk) {
    trits row[ROOM(R)];
    for (size_t i = 0; i < K; i++, loaded += WORDS(R)) {
        if (!read_key_row(row, pk, i))
            return -1;
        memcpy(loaded, row, WORDS(R) * sizeof *row);
    }
    return key_padding_is_zero(pk) ? 0 : -1;
}

/* The hat of a hat is minus the identity, so the classic matrix is minus the hat of M's rows. */
int wave_classic_key(trits *classic, const trits *loaded) {
    for (size_t row = 0; row < K; row += 2) {
        for (size_t i = row * WORDS(R); i < (row + 1) * WORDS(R); i++) {
            const trits even = loaded[i], odd = row + 1 < K ? loaded[i + WORDS(R)] : ZERO_TRITS;
            classic[i] = negate(add(even, odd));
            if (row + 1 < K)
                classic[i + WORDS(R)] = subtract(odd, even);
        }
    }
    return 0;
}
