/* SPDX-License-Identifier: MIT */
#include "pqrig_bounds.h"
#include "pqrig_wipe.h"
#include "sample.h"
#include "stream.h"

/* The number of ones in the low nibble of each byte, less 2. */
static inline vector centred_count(vector bytes) {
    const __m128i counts = _mm_setr_epi8(-2, -1, -1, 0, -1, 0, 0, 1, -1, 0, 0, 1, 0, 1, 1, 2);
    return _mm256_shuffle_epi8(_mm256_broadcastsi128_si256(counts), bytes & _mm256_set1_epi8(15));
}

static inline vector byte_counts(vector bytes) {
    return _mm256_add_epi8(centred_count(bytes), centred_count(_mm256_srli_epi16(bytes, 4)));
}

void expand_fg(small_pair *fg, const uint8_t seed[SEED_BYTES]) {
    keccakx4_state coins;
    size_t position = stream_open(&coins, seed, SEED_BYTES);
    for (int8_t *out = fg->all; out < fg->all + 2 * N; out += 32) {
        const vector bits = stream_next(&coins, &position);
        if (FG_COINS == 4) {
            vector first = centred_count(bits), second = centred_count(_mm256_srli_epi16(bits, 4));
            zip(&first, &second, 1);
            store(out, first);
            store(out += 32, second);
        } else if (FG_COINS == 8) {
            store(out, byte_counts(bits));
        } else {
            const vector ones = _mm256_set1_epi8(1), more = stream_next(&coins, &position);
            store(out, in_order(_mm256_packs_epi16(_mm256_maddubs_epi16(ones, byte_counts(bits)),
                                                   _mm256_maddubs_epi16(ones, byte_counts(more)))));
        }
    }
    PQRIG_WIPE(coins);
    PQRIG_ASSERT_ABS_LE(fg->all, 2 * N, FG_COINS / 2);
}
