/* SPDX-License-Identifier: MIT */
#include "gauss.h"

#include <string.h>

#include "pqrig_wipe.h"
#include "sample.h"
#include "stream.h"

uint32_t sample_x(small_pair *x, const binary_pair *t, const uint8_t seed[X_SEED_BYTES]) {
    keccakx4_state coins;
    vector words[5], squares = _mm256_setzero_si256();
    size_t position = stream_open(&coins, seed, X_SEED_BYTES);
    for (size_t at = 0; at < 2 * N; at += 16) {
        for (size_t i = 0; i < 5; i++)
            words[i] = stream_next(&coins, &position);
        uint16_t parities;
        memcpy(&parities, (const uint8_t *)t + at / 8, sizeof parities);
        const vector samples = gauss_sixteen(words, parities);
        squares = _mm256_add_epi32(squares, _mm256_madd_epi16(samples, samples));
        const vector bytes = in_order(_mm256_packs_epi16(samples, samples));
        _mm_storeu_si128((void *)&x->all[at], _mm256_castsi256_si128(bytes));
    }
    PQRIG_WIPE(coins);
    PQRIG_WIPE(words);
    squares = _mm256_add_epi32(squares, _mm256_permute2x128_si256(squares, squares, 1));
    squares = _mm256_hadd_epi32(squares, squares);
    return (uint32_t)_mm256_extract_epi32(_mm256_hadd_epi32(squares, squares), 0);
}
