/* SPDX-License-Identifier: MIT */
/* The negacyclic number-theoretic transform, one layer at a time. */
#include "poly.h"
#include "pqrig_bounds.h"
#include "reduce.h"
#include "tables.h"

/* Cooley-Tukey butterflies. A twiddle is at most Q/2, so its product is at most 0.75 Q, and the
 * reduced term is at most Q/2 + 4. */
void poly_ntt(poly *f_hat, const poly *f) {
    *f_hat = *f;
    int32_t *x = f_hat->coeffs;
    for (unsigned groups = 1, span = N / 2; span > 0; groups *= 2, span /= 2) {
        for (unsigned group = 0; group < groups; group++) {
            const int32_t twiddle = ntt_twiddles[groups + group];
            const unsigned start = 2 * span * group;
            for (unsigned j = start; j < start + span; j++) {
                const int32_t even = barrett_reduce(x[j]);
                const int32_t odd = montgomery_multiply(x[j + span], twiddle);
                PQRIG_ASSERT_ABS_LE(&odd, 1, 0.75 * Q);
                x[j] = even + odd;
                x[j + span] = even - odd;
            }
        }
    }
    PQRIG_ASSERT_ABS_LE(f_hat->coeffs, N, 1.25 * Q + 4);
}

/* N times the inverse transform, by Gentleman-Sande butterflies. Values stay below Q in magnitude.
 * As psi^N = -1, the inverses of a layer's twiddles are its own, negated and in reverse order. */
static void inverse_ntt(int32_t x[N]) {
    PQRIG_ASSERT_ABS_LT(x, N, Q);
    for (unsigned groups = N / 2, span = 1; groups > 0; groups /= 2, span *= 2) {
        for (unsigned group = 0; group < groups; group++) {
            const int32_t twiddle = ntt_twiddles[2 * groups - 1 - group];
            const unsigned start = 2 * span * group;
            for (unsigned j = start; j < start + span; j++) {
                const int32_t left = x[j], right = x[j + span];
                x[j] = barrett_reduce(left + right);
                x[j + span] = montgomery_multiply(right - left, twiddle);
            }
        }
    }
    PQRIG_ASSERT_ABS_LT(x, N, Q);
}

void poly_multiply(poly *product, const poly *a_hat, const poly *f_hat) {
    PQRIG_ASSERT_RANGE(a_hat->coeffs, N, 0, Q - 1);
    PQRIG_ASSERT_ABS_LE(f_hat->coeffs, N, 1.25 * Q + 4);
    /* 2^64 / N undoes the factor N and two Montgomery reductions; 1/N is Q - (Q - 1)/N. */
    const int32_t scale = (int32_t)((int64_t)MONTGOMERY_R2 * (Q - (Q - 1) / N) % Q);
    int32_t *x = product->coeffs;

    for (unsigned j = 0; j < N; j++)
        x[j] = montgomery_multiply(f_hat->coeffs[j], a_hat->coeffs[j]);
    inverse_ntt(x);
    for (unsigned j = 0; j < N; j++)
        x[j] = centre(montgomery_multiply(x[j], scale));
    PQRIG_ASSERT_ABS_LE(product->coeffs, N, HALF_Q);
}
