/* SPDX-License-Identifier: MIT */
/* The authors take a 512-point FFT of f padded with zeros, and use the odd outputs. Those depend
 * only on odd positions, whose butterflies are the ones here: the NTT's, with complex roots. */
#include <string.h>

#include "pqrig_bounds.h"
#include "score.h"
#include "tables.h"

static int32_t product(int32_t x, int32_t y) {
    return (int32_t)(((int64_t)x * y + (1 << (FFT_FRACTION_BITS - 1))) >> FFT_FRACTION_BITS);
}

/* Each layer at most doubles the magnitudes, from 2^17 to about 2^25. */
static void fft(complex_int x[N]) {
    unsigned k = 1;
    for (unsigned half = N / 2; half > 0; half /= 2) {
        for (complex_int *block = x; block < x + N; block += 2 * half) {
            const complex_int w = fft_roots[k++];
            for (unsigned n = 0; n < half; n++) {
                const complex_int u = block[n], v = block[half + n];
                const complex_int t = {product(w.re, v.re) - product(w.im, v.im),
                                       product(w.re, v.im) + product(w.im, v.re)};
                block[n] = (complex_int){u.re + t.re, u.im + t.im};
                block[half + n] = (complex_int){u.re - t.re, u.im - t.im};
            }
        }
    }
}

void key_spectrum(uint32_t energy[N], const short_poly s[SECRET_POLYS]) {
    PQRIG_ASSERT_ABS_LE((const int8_t *)s, SECRET_POLYS * N, 2);
    memset(energy, 0, N * sizeof *energy);
    for (unsigned i = 0; i < SECRET_POLYS; i++) {
        complex_int x[N];
        for (unsigned n = 0; n < N; n++)
            x[n] = (complex_int){s[i].at[n] * (1 << FFT_FRACTION_BITS), 0};
        fft(x);
        for (unsigned n = 0; n < N; n++)
            energy[n] += (uint32_t)product(x[n].re, x[n].re) + (uint32_t)product(x[n].im, x[n].im);
    }
}
