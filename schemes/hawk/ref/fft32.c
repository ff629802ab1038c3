/* SPDX-License-Identifier: MIT */
#include "tables.h"
#include "verify.h"

#define HALF (N / 2)

/* (x, y) = (x + t, x - t) / 2, where t has 31 more fractional bits than x. */
static inline void forward_butterfly(int32_t *x, int32_t *y, int64_t t) {
    const uint64_t scaled = (uint64_t)*x << 31;
    *x = (int32_t)((scaled + (uint64_t)t) >> 32);
    *y = (int32_t)((scaled - (uint64_t)t) >> 32);
}

/* x = (x + y) / 2; returns x - y. */
static inline int32_t inverse_butterfly(int32_t *x, int32_t y) {
    const uint32_t difference = (uint32_t)*x - (uint32_t)y;
    *x = (int32_t)((uint32_t)*x + (uint32_t)y) >> 1;
    return (int32_t)difference;
}

/* A root has length 2^31, so the parts of a product with one are below 2^63. */
void fft32(int32_t z[N]) {
    for (size_t blocks = 1, span = HALF / 2; span > 0; blocks *= 2, span /= 2) {
        for (size_t block = 0; block < blocks; block++) {
            const int64_t c = fft32_roots[0][blocks + block], s = fft32_roots[1][blocks + block];
            int32_t *x = z + 2 * span * block, *y = x + span;
            for (size_t j = 0; j < span; j++) {
                const int32_t re = y[j], im = y[j + HALF];
                forward_butterfly(&x[j], &y[j], c * re - s * im);
                forward_butterfly(&x[j + HALF], &y[j + HALF], c * im + s * re);
            }
        }
    }
}

void inverse_fft32(int32_t z[N]) {
    for (size_t blocks = HALF / 2, span = 1; blocks > 0; blocks /= 2, span *= 2) {
        for (size_t block = 0; block < blocks; block++) {
            const int64_t c = fft32_roots[0][blocks + block], s = fft32_roots[1][blocks + block];
            int32_t *x = z + 2 * span * block, *y = x + span;
            for (size_t j = 0; j < span; j++) {
                const int32_t re = inverse_butterfly(&x[j], y[j]),
                              im = inverse_butterfly(&x[j + HALF], y[j + HALF]);
                y[j] = (int32_t)((c * re + s * im) >> 32);
                y[j + HALF] = (int32_t)((c * im - s * re) >> 32);
            }
        }
    }
}
