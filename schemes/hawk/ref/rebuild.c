/* SPDX-License-Identifier: MIT */
/* The half of a signature that is not sent, from a quotient in fixed point. */
#include "long_division.h"
#include "pqrig_bounds.h"
#include "verify.h"

/* Each input is scaled up to 2^29. So its complex entries have length at most 2^29.5, which no
 * layer of the FFT increases, apart from rounding. */
#define Q00_SCALE (29 - Q00_BITS)
#define Q01_SCALE (29 - Q01_BITS)
#define W1_SCALE  (28 - S1_BITS)

/* The fractional bits of q01 w1 / q00. */
#define POINT (W1_SCALE + Q01_SCALE - Q00_SCALE - (LOG_N - 1))

static inline bool divide(int32_t *quotient, int64_t dividend, uint32_t divisor) {
    const uint64_t sign = (uint64_t)(dividend >> 63), size = ((uint64_t)dividend ^ sign) - sign;
    if (size >> 32 >= divisor)
        return false;
    *quotient = (int32_t)((long_division(size, divisor) ^ (uint32_t)sign) - (uint32_t)sign);
    return true;
}

bool multiply_and_divide(int32_t z[N], const int32_t y[N], const int32_t d[N / 2]) {
    PQRIG_ASSERT_ABS_LT(y, N, 1 << 30);
    for (size_t re = 0, im = N / 2; re < N / 2; re++, im++) {
        const int64_t real = add_product(long_product(z[re], y[re]), z[im], -y[im]);
        const int64_t imaginary = add_product(long_product(z[re], y[im]), z[im], y[re]);
        const uint32_t divisor = (uint32_t)d[re];
        if (divisor >> 30 || !divide(&z[re], real, divisor) || !divide(&z[im], imaginary, divisor))
            return false;
    }
    return true;
}

static inline void transform(int32_t z[N], const int16_t a[N], unsigned scale) {
    for (size_t i = 0; i < N; i++)
        z[i] = a[i] * (1 << scale);
    fft32(z);
}

bool rebuild_s0(int16_t s0[N], const public_key *key, const int16_t w1[N], const int8_t h0[N]) {
    PQRIG_ASSERT(key->q00[0] >= 0);
    PQRIG_ASSERT_RANGE(key->q00 + 1, N / 2 - 1, -(1 << Q00_BITS), (1 << Q00_BITS) - 1);
    PQRIG_ASSERT_RANGE(key->q01, N, -(1 << Q01_BITS), (1 << Q01_BITS) - 1);
    _Alignas(VECTOR_ALIGNMENT) int32_t z[N], y[N], d[N / 2];

    /* The constant term is too large for the FFT, and adds the same to every entry. The imaginary
     * parts are only rounding errors. */
    z[0] = z[N / 2] = 0;
    for (size_t i = 1; i < N / 2; i++) {
        z[i] = key->q00[i] * (1 << Q00_SCALE);
        z[N - i] = -z[i];
    }
    fft32(z);
    for (size_t i = 0; i < N / 2; i++)
        d[i] = z[i] + (key->q00[0] << (Q00_SCALE - (LOG_N - 1)));

    transform(z, key->q01, Q01_SCALE);
    transform(y, w1, W1_SCALE);
    if (!multiply_and_divide(z, y, d))
        return false;
    inverse_fft32(z);

    uint32_t biased = 0;
    for (size_t i = 0; i < N; i++) {
        const int32_t rounded =
            (int32_t)((uint32_t)z[i] + (uint32_t)((h0[i] + 1) << POINT)) >> (POINT + 1);
        biased |= (uint32_t)(rounded + (1 << S0_BITS));
        s0[i] = (int16_t)rounded;
    }
    return biased < 2u << S0_BITS;
}
