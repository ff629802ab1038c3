/* SPDX-License-Identifier: MIT */
#include "pqrig_bounds.h"
#include "response.h"
#include "vector.h"

/* The least of 2 i + sign, over the coefficients that are not zero, has the first one's sign. */
int32_t normalise_w(int16_t w[N], const ntt_word residues[N]) {
    PQRIG_ASSERT_RANGE(residues, N, 0, Q - 1);
    vector twice_i = _mm256_setr_epi16(0, 2, 4, 6, 8, 10, 12, 14, 16, 18, 20, 22, 24, 26, 28, 30);
    vector least = _mm256_set1_epi16(-1);
    for (size_t i = 0; i < N; i += 16) {
        const vector a = load(residues + i);
        const vector negative = _mm256_cmpgt_epi16(a, _mm256_set1_epi16(Q / 2));
        const vector zero = _mm256_cmpeq_epi16(a, _mm256_setzero_si256());
        store(w + i, _mm256_sub_epi16(a, negative & _mm256_set1_epi16(Q)));
        least = _mm256_min_epu16(least, _mm256_sub_epi16(twice_i, negative) | zero);
        twice_i = _mm256_add_epi16(twice_i, _mm256_set1_epi16(32));
    }
    __m128i folded =
        _mm_min_epu16(_mm256_castsi256_si128(least), _mm256_extracti128_si256(least, 1));
    PQRIG_ASSERT_ABS_LE(w, N, Q / 2);
    return -(_mm_cvtsi128_si32(_mm_minpos_epu16(folded)) & 1);
}

void break_symmetry(int16_t w[N], int32_t leading) {
    const vector sign = _mm256_set1_epi16((int16_t)(leading | 1));
    for (size_t i = 0; i < N; i += 16)
        store(w + i, _mm256_sign_epi16(load(w + i), sign));
}
