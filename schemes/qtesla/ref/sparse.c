/* SPDX-License-Identifier: MIT */
/* Products with a challenge: sums of H shifted copies. What passes x^N comes back negated. */
#include "poly.h"
#include "pqrig_bounds.h"
#include "reduce.h"

void poly_add_short_product(poly *f, int sign, const int8_t g[N], const challenge *c) {
    int16_t sum[N] = {0}; /* at most 128 H <= 5120 in magnitude */
    for (unsigned i = 0; i < H; i++) {
        const unsigned shift = c->position[i];
        const int16_t factor = (int16_t)(sign * c->sign[i]);
        for (unsigned j = 0; j < shift; j++)
            sum[j] = (int16_t)(sum[j] - factor * g[N - shift + j]);
        for (unsigned j = shift; j < N; j++)
            sum[j] = (int16_t)(sum[j] + factor * g[j - shift]);
    }
    PQRIG_ASSERT_ABS_LE(sum, N, 128 * H);
    for (unsigned j = 0; j < N; j++)
        f->coeffs[j] += sum[j];
}

void poly_subtract_product(poly *w, const poly *t, const challenge *c) {
    PQRIG_ASSERT_ABS_LE(w->coeffs, N, HALF_Q);
    PQRIG_ASSERT_RANGE(t->coeffs, N, 0, (1 << Q_BITS) - 1);
    int64_t sum[N] = {0}; /* below 2^Q_BITS H < 2^36 in magnitude */
    for (unsigned i = 0; i < H; i++) {
        const unsigned shift = c->position[i];
        const int32_t factor = c->sign[i];
        for (unsigned j = 0; j < shift; j++)
            sum[j] -= factor * t->coeffs[N - shift + j];
        for (unsigned j = shift; j < N; j++)
            sum[j] += factor * t->coeffs[j - shift];
    }
    for (unsigned j = 0; j < N; j++) {
        PQRIG_ASSERT_ABS_LT(&sum[j], 1, INT64_C(1) << 36);
        const int32_t scaled = montgomery_reduce(w->coeffs[j] - sum[j]);
        w->coeffs[j] = centre(montgomery_multiply(scaled, MONTGOMERY_R2));
    }
    PQRIG_ASSERT_ABS_LE(w->coeffs, N, HALF_Q);
}
