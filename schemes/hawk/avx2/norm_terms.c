/* SPDX-License-Identifier: MIT */
/* Eight running fractions, by the formulas and bounds of modp.h. */
#include "vector.h"
#include "verify.h"

#define LANES 8

typedef struct {
    vector p, minus_inverse;
} field;

static inline vector reduce(wide x, const field *f) {
    const wide multiples = {_mm256_mul_epi32(_mm256_mul_epu32(x.even, f->minus_inverse), f->p),
                            _mm256_mul_epi32(_mm256_mul_epu32(x.odd, f->minus_inverse), f->p)};
    return high_words(wide_add(x, multiples));
}

static inline vector multiply(vector a, vector b, const field *f) {
    return reduce(wide_product(a, b), f);
}

/* From (-p, p) to [0, p). */
static inline vector positive(vector a, const field *f) {
    return _mm256_min_epu32(a, _mm256_add_epi32(a, f->p));
}

/* (a b + c d) / R in [-p, p), from that range: one summand is made positive, the other negative. */
static inline vector sum_of_products(vector a, vector b, vector c, vector d, const field *f) {
    const vector first = positive(multiply(a, b, f), f), second = positive(multiply(c, d, f), f);
    return _mm256_add_epi32(first, _mm256_sub_epi32(second, f->p));
}

static inline vector load_mirrored(const int32_t a[N], size_t i) {
    return _mm256_permutevar8x32_epi32(load(a + N - LANES - i),
                                       _mm256_setr_epi32(7, 6, 5, 4, 3, 2, 1, 0));
}

fraction sum_norm_terms(const norm_spectra *s, const modulus *m) {
    const field f = {_mm256_set1_epi32(m->p), _mm256_set1_epi32((int32_t)m->minus_inverse)};
    const vector r_inverse = _mm256_set1_epi32(modp_reduce(1, m));
    vector numerator = _mm256_setzero_si256(), denominator = _mm256_set1_epi32(1);
    for (size_t i = 0; i < N / 2; i += LANES) {
        const vector q00 = load(s->q00 + i), w1 = load(s->w1 + i),
                     w1_star = load_mirrored(s->w1, i);
        const vector u = sum_of_products(q00, load(s->w0 + i), load(s->q01 + i), w1, &f);
        const vector u_star =
            sum_of_products(q00, load_mirrored(s->w0, i), load_mirrored(s->q01, i), w1_star, &f);
        const vector term = sum_of_products(u, u_star, multiply(w1, w1_star, &f), r_inverse, &f);
        numerator = sum_of_products(numerator, q00, term, denominator, &f);
        denominator = multiply(denominator, q00, &f);
    }
    int32_t parts[2][LANES];
    store(parts[0], numerator);
    store(parts[1], denominator);
    fraction sum = {0, 1};
    for (size_t lane = 0; lane < LANES; lane++)
        sum = fraction_add(sum, (fraction){parts[0][lane], parts[1][lane]}, m);
    return sum;
}
