/* SPDX-License-Identifier: MIT */
/* Key generation's fixed point: v stands for v / 2^32, and every result wraps to 64 bits.
 * Which keys come out depends on each rounding here, so none may be moved or improved. */
#ifndef HAWK_FIXED_H
#define HAWK_FIXED_H

#include <stddef.h>
#include <stdint.h>

typedef uint64_t fixed; /* in two's complement */

#define FIXED_ONE ((fixed)1 << 32)

typedef struct {
    fixed re, im;
} fixed_complex;

/* Rounds down. */
static inline fixed fixed_multiply(fixed a, fixed b) {
#ifdef __SIZEOF_INT128__
    return (fixed)((__int128)(int64_t)a * (int64_t)b >> 32);
#else
    /* As unsigned numbers, a negative factor adds 2^64 times the other to the product. */
    const uint32_t a0 = (uint32_t)a, a1 = a >> 32, b0 = (uint32_t)b, b1 = b >> 32;
    const uint32_t top = a1 * b1 - (b0 & (int32_t)a1 >> 31) - (a0 & (int32_t)b1 >> 31);
    return ((fixed)top << 32 | (fixed)a0 * b0 >> 32) + (fixed)a0 * b1 + (fixed)a1 * b0;
#endif
}

/* With three real products. Four would round differently. */
static inline fixed_complex complex_multiply(fixed_complex a, fixed_complex b) {
    const fixed re = fixed_multiply(a.re, b.re), im = fixed_multiply(a.im, b.im);
    return (fixed_complex){re - im, fixed_multiply(a.re + a.im, b.re + b.im) - re - im};
}

/* These two round a half up. */
static inline fixed fixed_halve(fixed a) {
    return (fixed)((int64_t)(a + 1) >> 1);
}

static inline int32_t fixed_nearest(fixed a) {
    return (int32_t)((a + FIXED_ONE / 2) >> 32);
}

/* a[i] /= b[i], with a half rounded away from zero. Returns nonzero if some b[i] is 0. */
uint32_t fixed_divide(fixed *a, const fixed *b, size_t count);

/* The FFT of a real polynomial of degree 2^log_degree >= 2, in place. A spectrum is half as many
 * complex numbers: their real parts, then their imaginary parts. */
void fft64(fixed *z, unsigned log_degree);
void inverse_fft64(fixed *z, unsigned log_degree);

#endif
