/* SPDX-License-Identifier: MIT */
/* The number-theoretic transform. */
#include "poly.h"
#include "pqrig_bounds.h"
#include "tables.h"

/* x w modulo Q. The quotient is off by at most 1/2 + |x| / 2^33, so for |x| < 2^27 the result is
 * below 0.52 Q in magnitude. */
static int32_t times(int32_t x, twiddle w) {
    PQRIG_ASSERT_ABS_LT(&x, 1, 1 << 27);
    const int64_t quotient = ((int64_t)x * w.quotient + (INT64_C(1) << 31)) >> 32;
    const int32_t result = (int32_t)((int64_t)x * w.value - quotient * Q);
    PQRIG_ASSERT_ABS_LT(&result, 1, 0.52 * Q);
    return result;
}

/* Each of the eight layers adds less than 0.52 Q. */
void poly_ntt(poly *f) {
    PQRIG_ASSERT_ABS_LE(f->at, N, 1 << 15);
    unsigned k = 1;
    for (unsigned half = N / 2; half > 0; half /= 2) {
        for (int32_t *u = f->at; u < f->at + N; u += 2 * half) {
            const twiddle w = ntt_twiddles[k++];
            for (unsigned n = 0; n < half; n++) {
                const int32_t t = times(u[half + n], w);
                u[half + n] = u[n] - t;
                u[n] += t;
            }
        }
    }
    PQRIG_ASSERT_ABS_LT(f->at, N, 1 << 20);
}

/* Each layer doubles the bound, up to 2^27. Read backwards, a layer's twiddles are the negatives of
 * its inverses. */
void poly_inverse_ntt(poly *f) {
    PQRIG_ASSERT_ABS_LT(f->at, N, 1 << 19);
    unsigned k = N - 1;
    for (unsigned half = 1; half < N / 2; half *= 2) {
        for (int32_t *u = f->at; u < f->at + N; u += 2 * half) {
            const twiddle w = ntt_twiddles[k--];
            for (unsigned n = 0; n < half; n++) {
                const int32_t difference = u[half + n] - u[n];
                u[n] += u[half + n];
                u[half + n] = times(difference, w);
            }
        }
    }
    for (unsigned n = 0; n < N / 2; n++) { /* the last layer also scales */
        const int32_t u = f->at[n], v = f->at[N / 2 + n];
        f->at[n] = times(v + u, ntt_scale);
        f->at[N / 2 + n] = times(v - u, ntt_scaled_root);
    }
    PQRIG_ASSERT_ABS_LT(f->at, N, 0.75 * Q);
}
