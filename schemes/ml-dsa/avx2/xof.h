/* SPDX-License-Identifier: MIT */
/* Four SHAKE streams that share a seed, and differ in the two bytes that follow it. */
#ifndef ML_DSA_XOF_H
#define ML_DSA_XOF_H

#include "fips202.h"
#include "sample.h"
#include "vector.h"

#define SHAKE_PADDING 0x1f /* the domain bits 1111, and the padding's first bit */
#define SQUEEZE_SLACK 24   /* bytes that squeezing writes past a block */

INLINE void start_streams(keccakx4_state *state, unsigned rate, const uint8_t *seed,
                          unsigned seed_bytes, const unsigned suffixes[WAYS]) {
    vector *lanes = (vector *)state->lanes;
#pragma GCC unroll 25
    for (unsigned i = 0; i < 25; i++) {
        int64_t word = i == rate / 8 - 1 ? INT64_MIN : 0; /* the padding's last bit */
        if (i < seed_bytes / 8)
            memcpy(&word, seed + 8 * i, 8);
        lanes[i] = _mm256_set1_epi64x(word);
    }
    lanes[seed_bytes / 8] =
        _mm256_or_si256(_mm256_setr_epi64x(suffixes[0], suffixes[1], suffixes[2], suffixes[3]),
                        _mm256_set1_epi64x(SHAKE_PADDING << 16));
}

INLINE void start_secret_streams(keccakx4_state *state, const uint8_t *seed, unsigned first) {
    const unsigned suffixes[WAYS] = {first, first + 1, first + 2, first + 3};
    start_streams(state, SHAKE256_RATE, seed, DIGEST_BYTES, suffixes);
}

/* Writes the next block of each way, `stride` bytes apart, by transposing four lanes at a time. */
INLINE void squeeze_block(uint8_t *out, size_t stride, keccakx4_state *state, unsigned rate) {
    keccakx4_permute(state);
    UNROLL
    for (unsigned i = 0; i < rate / 8; i += 4) {
        const vector *lanes = (const vector *)state->lanes + i;
        const vector front[2] = {_mm256_unpacklo_epi64(lanes[0], lanes[1]),
                                 _mm256_unpackhi_epi64(lanes[0], lanes[1])};
        const vector back[2] = {_mm256_unpacklo_epi64(lanes[2], lanes[3]),
                                _mm256_unpackhi_epi64(lanes[2], lanes[3])};
        UNROLL
        for (unsigned way = 0; way < 2; way++) {
            _mm256_storeu_si256((vector *)(out + way * stride + 8 * i),
                                _mm256_permute2x128_si256(front[way], back[way], 0x20));
            _mm256_storeu_si256((vector *)(out + (way + 2) * stride + 8 * i),
                                _mm256_permute2x128_si256(front[way], back[way], 0x31));
        }
    }
}

#endif
