/* SPDX-License-Identifier: MIT */
#include "q00.h"

/* The first layer takes q00[i] + twiddle q00[N/2 + i]. */
void transform_q00(int32_t out[N / 2], const int16_t q00[N / 2], const modulus *modulo) {
    const modulus m = *modulo;
    const int32_t twiddle = m.twiddles[1];
    out[0] = q00[0];
    for (size_t i = 1; i < N / 2; i++)
        out[i] = q00[i] - modp_multiply(twiddle, q00[N / 2 - i], &m);
    modp_ntt_branch(out, LOG_N - 1, 2, modulo);
}

void fft64_of_q00(fixed z[N], const int16_t q00[N / 2], unsigned shift) {
    for (size_t i = 0; i < N / 2; i++)
        z[i] = (fixed)q00[i] << shift;
    z[N / 2] = 0;
    for (size_t i = 1; i < N / 2; i++)
        z[N - i] = -z[i];
    fft64(z, LOG_N);
}
