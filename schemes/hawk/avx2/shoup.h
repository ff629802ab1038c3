/* SPDX-License-Identifier: MIT */
/* Eight entries to a vector, in [0, p), with Shoup's products. Since 2p < 2^32, the lesser of x and
 * x - p as unsigned numbers brings x back from [0, 2p). */
#ifndef HAWK_SHOUP_H
#define HAWK_SHOUP_H

#include "modp.h"
#include "vector.h"
#include "vector_tables.h"

#define LANES 8

typedef struct {
    const uint32_t *twiddles, *quotients;
    vector p;
} field;

typedef struct {
    vector twiddle, quotient;
} factor;

static inline field field_of(const modulus *m) {
    return m->p == P0 ? (field){p0_twiddles, p0_quotients, _mm256_set1_epi32(P0)}
                      : (field){p1_twiddles, p1_quotients, _mm256_set1_epi32(P1)};
}

static ALWAYS_INLINE factor factors_at(const field *f, size_t index, size_t count) {
    return (factor){load_repeated(f->twiddles + index, 4 * count),
                    load_repeated(f->quotients + index, 4 * count)};
}

static inline vector trim(vector x, vector p) {
    return _mm256_min_epu32(x, _mm256_sub_epi32(x, p));
}

/* From (-p, p). */
static inline vector lift(vector x, vector p) {
    return _mm256_min_epu32(x, _mm256_add_epi32(x, p));
}

/* For any unsigned x. The estimate of the quotient is short by at most 1. */
static inline vector multiply(vector x, factor w, vector p) {
    const vector estimate = high_words((wide){
        _mm256_mul_epu32(x, w.quotient), _mm256_mul_epu32(odd_lanes(x), odd_lanes(w.quotient))});
    return trim(_mm256_sub_epi32(_mm256_mullo_epi32(x, w.twiddle), _mm256_mullo_epi32(estimate, p)),
                p);
}

#endif
