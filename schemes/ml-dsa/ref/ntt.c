/* SPDX-License-Identifier: MIT */
#include "ntt.h"

#include "field.h"
#include "pqrig_bounds.h"
#include "zetas.h"

/* Algorithm 41. Each layer adds less than Q to the bound, so products stay under 8 Q^2 < 2^49. */
void ntt(poly *w_hat, const poly *w) {
    PQRIG_ASSERT_ABS_LT(w->at, N, Q);
    *w_hat = *w;
    int32_t *x = w_hat->at;
    for (unsigned len = N / 2, blocks = 1; len >= 1; len /= 2, blocks *= 2) {
        for (unsigned m = blocks, start = 0; m < 2 * blocks; m++, start += 2 * len) {
            const int64_t z = zetas[m];
            for (unsigned j = start; j < start + len; j++) {
                PQRIG_ASSERT_ABS_LT(&x[j + len], 1, 8 * Q);
                const int32_t t = reduce(z * x[j + len]);
                x[j + len] = x[j] - t;
                x[j] += t;
            }
        }
    }
    for (unsigned j = 0; j < N; j++)
        x[j] = reduce(x[j]);
}

/* Algorithm 42. */
void inverse_ntt(poly *w) {
    int32_t *x = w->at;
    for (unsigned len = 1, blocks = N / 2; len < N; len *= 2, blocks /= 2) {
        for (unsigned m = 2 * blocks - 1, start = 0; m >= blocks; m--, start += 2 * len) {
            const int64_t z = -zetas[m];
            for (unsigned j = start; j < start + len; j++) {
                const int32_t t = x[j];
                x[j] = reduce(t + x[j + len]);
                x[j + len] = reduce(z * (t - x[j + len]));
            }
        }
    }
    for (unsigned j = 0; j < N; j++)
        x[j] = reduce((int64_t)N_INVERSE * x[j]);
    PQRIG_ASSERT_ABS_LT(w->at, N, 0.7 * Q);
}

/* Algorithm 45, or one row of algorithm 48. A sum stays under 8 Q^2 < 2^49. */
void dot_product(poly *sum_hat, const poly *a_hat, const poly *b_hat, unsigned count) {
    PQRIG_ASSERT(count == 1 || count == L || count == L + 1);
    for (unsigned n = 0; n < N; n++) {
        int64_t sum = 0;
        for (unsigned j = 0; j < count; j++)
            sum += (int64_t)a_hat[j].at[n] * b_hat[j].at[n];
        PQRIG_ASSERT_ABS_LT(&sum, 1, INT64_C(8) * Q * Q);
        sum_hat->at[n] = reduce(sum);
    }
}
