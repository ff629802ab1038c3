/* SPDX-License-Identifier: MIT */
/* A row starts at one of the five digits of a byte. Rows that start at the same one are added where
 * they lie, five trits to a byte, so only five sums have to be compacted and shifted. What a row's
 * chunks hold of its neighbours falls off the ends then. */
#include "digits.h"
#include "public_key.h"
#include "row.h"

#define CHUNKS         CEILING(R + 4, CHUNK_TRITS)
#define PREFETCH_BYTES 2048

bool add_key_rows(trits sum[WORDS(R)], const trits x[WORDS(K)], const uint8_t *pk) {
    wide sums[5][CHUNKS] = {0};
    __m256i greatest = _mm256_setzero_si256();
    size_t i = 0;
    for (; i * R / 5 + CHUNKS * CHUNK_BYTES <= PK_BYTES; i++) {
        const unsigned factor = trit_at(x, i);
        const __m256i negated = _mm256_set1_epi8(-(char)(factor >> 1));
        const uint8_t *bytes = pk + i * R / 5;
        wide *total = sums[i * R % 5];
        for (size_t c = 0; c < CHUNKS; c++, bytes += CHUNK_BYTES) {
            const __m256i chunk = load_bytes(bytes);
            __builtin_prefetch((const void *)((uintptr_t)bytes + PREFETCH_BYTES));
            greatest = _mm256_max_epu8(greatest, chunk);
            if (factor) {
                const wide term = digits_of(chunk);
                total[c] = wide_add(total[c], (wide){term.hi ^ (term.lo & negated), term.lo});
            }
        }
    }
    if (!are_valid(greatest))
        return false;

    trits row[ROOM(CHUNKS * CHUNK_TRITS)];
    for (size_t start = 0; start < 5; start++) {
        row[0] = ZERO_TRITS;
        for (size_t c = 0; c < CHUNKS; c++)
            append_digits(row, c * CHUNK_TRITS, sums[start][c]);
        for (size_t w = 0; w < WORDS(R); w++)
            sum[w] = add(sum[w], window(row, start + 64 * w, start + R));
    }
    for (; i < K; i++) { /* whole chunks would pass the end of the key */
        if (!read_key_row(row, pk, i))
            return false;
        add_multiple(sum, trit_at(x, i), row, WORDS(R));
    }
    return key_padding_is_zero(pk);
}
