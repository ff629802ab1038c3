/* SPDX-License-Identifier: MIT */
/* Sixteen signed entries to a vector, with Montgomery's products. 2^15 is 2.66 Q. */
#include "ntt.h"

#include <stdbool.h>

#include "pqrig_bounds.h"
#include "vector.h"
#include "vector_tables.h"

#define LANES     16
#define Q_INVERSE (-12287) /* modulo 2^16 */
#define R         ((1 << 16) % Q)

/* a b / 2^16, at most Q / 2 + |a b| / 2^16 in size: below 0.75 Q if b is a twiddle. */
static inline vector multiply(vector a, vector b) {
    const vector multiple =
        _mm256_mullo_epi16(a, _mm256_mullo_epi16(b, _mm256_set1_epi16(Q_INVERSE)));
    return _mm256_sub_epi16(_mm256_mulhi_epi16(a, b),
                            _mm256_mulhi_epi16(multiple, _mm256_set1_epi16(Q)));
}

/* To below 0.84 Q: taking 3 for 2^15 / Q puts the quotient out by at most a third. */
static inline vector reduce(vector a) {
    const vector quotient = _mm256_mulhrs_epi16(a, _mm256_set1_epi16(3));
    return _mm256_sub_epi16(a, _mm256_mullo_epi16(quotient, _mm256_set1_epi16(Q)));
}

/* Four layers take a byte to below 2.34 Q. After that a reduction and two layers do the same. */
static ALWAYS_INLINE void forward_butterfly(ntt_word *to, size_t span, vector x, vector y,
                                            vector twiddle, unsigned layer) {
    const vector kept = layer >= 4 && layer % 2 == 0 ? reduce(x) : x, turned = multiply(y, twiddle);
    store(to, _mm256_add_epi16(kept, turned));
    store(to + span, _mm256_sub_epi16(kept, turned));
}

static ALWAYS_INLINE void narrow_layer(ntt_word a[N], unsigned layer) {
    const size_t count = (2 * LANES << layer) / N; /* of blocks in two vectors */
    const int16_t *twiddles = forward_twiddles + (1 << layer);
    for (ntt_word *at = a; at < a + N; at += 2 * LANES, twiddles += count) {
        vector x = load(at), y = load(at + LANES);
        zip(&x, &y, sizeof *a);
        forward_butterfly(at, LANES, x, y, load_repeated(twiddles, count * sizeof *a), layer);
    }
}

void ntt(ntt_word spectrum[N], const int8_t a[N]) {
    for (size_t i = 0; i < N / 2; i += LANES)
        forward_butterfly(spectrum + i, N / 2, _mm256_cvtepi8_epi16(load_half(a + i)),
                          _mm256_cvtepi8_epi16(load_half(a + N / 2 + i)),
                          _mm256_set1_epi16(forward_twiddles[1]), 0);
    for (unsigned layer = 1; layer < LOG_N - 4; layer++) {
        const size_t span = N / 2 >> layer;
        const int16_t *twiddle = forward_twiddles + (1 << layer);
        for (ntt_word *block = spectrum; block < spectrum + N; block += 2 * span, twiddle++)
            for (ntt_word *at = block; at < block + span; at += LANES)
                forward_butterfly(at, span, load(at), load(at + span), _mm256_set1_epi16(*twiddle),
                                  layer);
    }
    narrow_layer(spectrum, LOG_N - 4);
    narrow_layer(spectrum, LOG_N - 3);
    narrow_layer(spectrum, LOG_N - 2);
    narrow_layer(spectrum, LOG_N - 1);
    PQRIG_ASSERT_ABS_LT(spectrum, N, 2.34 * Q);
}

/* The results are below 0.84 Q. */
void ntt_multiply(ntt_word a[N], const ntt_word b[N]) {
    const vector r_squared = _mm256_set1_epi16(R * R % Q - Q);
    for (size_t i = 0; i < N; i += LANES)
        store(a + i, multiply(multiply(load(a + i), r_squared), load(b + i)));
    PQRIG_ASSERT_ABS_LT(a, N, 0.84 * Q);
}

void ntt_subtract(ntt_word a[N], const ntt_word b[N]) {
    for (size_t i = 0; i < N; i += LANES)
        store(a + i, _mm256_sub_epi16(load(a + i), load(b + i)));
}

/* Entries stay below 0.84 Q. */
static inline void inverse_butterfly(vector *x, vector *y, vector twiddle) {
    const vector difference = _mm256_sub_epi16(*x, *y);
    *x = reduce(_mm256_add_epi16(*x, *y));
    *y = multiply(difference, twiddle);
}

static inline void unzip16(vector *a, vector *b) {
    const vector low = _mm256_set1_epi32(UINT16_MAX);
    const vector even = _mm256_packus_epi32(*a & low, *b & low);
    *b = in_order(_mm256_packus_epi32(_mm256_srli_epi32(*a, 16), _mm256_srli_epi32(*b, 16)));
    *a = in_order(even);
}

static ALWAYS_INLINE void undo_narrow_layer(ntt_word a[N], unsigned layer) {
    const size_t count = (2 * LANES << layer) / N;
    const bool is_first = layer == LOG_N - 1;
    const int16_t *twiddles = inverse_twiddles + (1 << layer);
    for (ntt_word *at = a; at < a + N; at += 2 * LANES, twiddles += count) {
        vector x = is_first ? reduce(load(at)) : load(at);
        vector y = is_first ? reduce(load(at + LANES)) : load(at + LANES);
        inverse_butterfly(&x, &y, load_repeated(twiddles, count * sizeof *a));
        unzip16(&x, &y);
        store(at, x);
        store(at + LANES, y);
    }
}

void inverse_ntt(ntt_word a[N]) {
    undo_narrow_layer(a, LOG_N - 1);
    undo_narrow_layer(a, LOG_N - 2);
    undo_narrow_layer(a, LOG_N - 3);
    undo_narrow_layer(a, LOG_N - 4);
    for (size_t blocks = N / (2 * LANES), span = LANES; blocks > 0; blocks /= 2, span *= 2) {
        const int16_t *twiddle = inverse_twiddles + blocks;
        for (ntt_word *block = a; block < a + N; block += 2 * span, twiddle++) {
            for (ntt_word *at = block; at < block + span; at += LANES) {
                vector x = load(at), y = load(at + span);
                inverse_butterfly(&x, &y, _mm256_set1_epi16(*twiddle));
                store(at, x);
                store(at + span, y);
            }
        }
    }
    PQRIG_ASSERT_ABS_LT(a, N, 0.84 * Q);
    for (size_t i = 0; i < N; i += LANES) {
        const vector x = multiply(load(a + i), _mm256_set1_epi16((1 << 16) / N));
        store(a + i, _mm256_min_epu16(x, _mm256_add_epi16(x, _mm256_set1_epi16(Q))));
    }
    PQRIG_ASSERT_RANGE(a, N, 0, Q - 1);
}
