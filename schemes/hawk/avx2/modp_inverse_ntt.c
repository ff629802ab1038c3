/* SPDX-License-Identifier: MIT */
#include "pqrig_bounds.h"
#include "shoup.h"

/* The twiddle is minus the inverse one. */
static inline void inverse_butterfly(vector *x, vector *y, factor w, vector p) {
    const vector difference = _mm256_add_epi32(_mm256_sub_epi32(*y, *x), p);
    *x = trim(_mm256_add_epi32(*x, *y), p);
    *y = multiply(difference, w, p);
}

/* The twiddles are read from the layer's end, backwards. */
static ALWAYS_INLINE void undo_narrow_layer(int32_t *a, size_t size, size_t count, const field *f) {
    const vector backwards = _mm256_setr_epi32(7, 6, 5, 4, 3, 2, 1, 0);
    size_t index = count * size / LANES;
    for (int32_t *at = a; at < a + size; at += 2 * LANES) {
        vector x = load(at), y = load(at + LANES);
        if (count == LANES) {
            x = lift(x, f->p);
            y = lift(y, f->p);
            unzip32(&x, &y);
        }
        const factor w = factors_at(f, index -= count, count);
        inverse_butterfly(&x, &y,
                          (factor){_mm256_permutevar8x32_epi32(w.twiddle, backwards),
                                   _mm256_permutevar8x32_epi32(w.quotient, backwards)},
                          f->p);
        unzip32(&x, &y);
        store(at, x);
        store(at + LANES, y);
    }
}

void modp_inverse_ntt(int32_t *a, unsigned log_size, const modulus *m) {
    PQRIG_ASSERT(6 <= log_size && log_size <= LOG_N);
    PQRIG_ASSERT_ABS_LT(a, 1 << log_size, m->p);
    const field f = field_of(m);
    const size_t size = (size_t)1 << log_size;
    undo_narrow_layer(a, size, 8, &f);
    undo_narrow_layer(a, size, 4, &f);
    undo_narrow_layer(a, size, 2, &f);
    for (size_t blocks = size / (2 * LANES), span = LANES; blocks > 0; blocks /= 2, span *= 2) {
        for (size_t block = 0; block < blocks; block++) {
            const factor w = factors_at(&f, 2 * blocks - 1 - block, 1);
            for (int32_t *at = a + 2 * span * block, *end = at + span; at < end; at += LANES) {
                vector x = load(at), y = load(at + span);
                inverse_butterfly(&x, &y, w, f.p);
                store(at, x);
                store(at + span, y);
            }
        }
    }
    /* R / size. Its quotient is that of 2^64, shifted. */
    const uint64_t reciprocal = m->p == P0 ? UINT64_MAX / P0 : UINT64_MAX / P1;
    const factor scale = {_mm256_set1_epi32(1 << (32 - log_size)),
                          _mm256_set1_epi32((int32_t)(reciprocal >> log_size))};
    for (int32_t *at = a; at < a + size; at += LANES) {
        const vector x = multiply(load(at), scale, f.p);
        store(at, _mm256_sub_epi32(x, f.p & _mm256_cmpgt_epi32(x, _mm256_srli_epi32(f.p, 1))));
    }
    PQRIG_ASSERT_ABS_LE(a, size, m->p >> 1);
}
