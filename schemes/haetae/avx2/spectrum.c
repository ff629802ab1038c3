/* SPDX-License-Identifier: MIT */
/* The key test's FFT, eight butterflies at a time and with every rounding of the reference. */
#include <string.h>

#include "layers.h"
#include "pqrig_bounds.h"
#include "score.h"

typedef struct {
    u32x8 re[LANES], im[LANES];
} complex_block;

/* x = 2^16 whole + fraction, with |fraction| <= 2^15. */
typedef struct {
    u32x8 whole, fraction;
} split;

INLINE u32x8 rounded(u32x8 x) {
    return (u32x8)((i32x8)(x + (1 << (FFT_FRACTION_BITS - 1))) >> FFT_FRACTION_BITS);
}

INLINE split split_up(u32x8 x) {
    const u32x8 whole = rounded(x);
    return (split){whole, x - (whole << FFT_FRACTION_BITS)};
}

/* round(w x / 2^16). After the first layer |w| < 2^16, so w times the fraction fits a lane. */
INLINE u32x8 product(u32x8 w, split x) {
    return w * x.whole + rounded(w * x.fraction);
}

/* round(x^2 / 2^16), modulo 2^32. */
INLINE u32x8 square(u32x8 x) {
    const split parts = split_up(x);
    return parts.whole * (x + parts.fraction) + rounded(parts.fraction * parts.fraction);
}

INLINE void butterfly(complex_block *x, unsigned u, unsigned v, u32x8 w_re, u32x8 w_im) {
    const split v_re = split_up(x->re[v]), v_im = split_up(x->im[v]);
    const u32x8 t_re = product(w_re, v_re) - product(w_im, v_im);
    const u32x8 t_im = product(w_re, v_im) + product(w_im, v_re);
    x->re[v] = x->re[u] - t_re;
    x->im[v] = x->im[u] - t_im;
    x->re[u] += t_re;
    x->im[u] += t_im;
}

INLINE u32x8 widened(const int8_t *from) {
    return (u32x8)_mm256_cvtepi8_epi32(_mm_loadl_epi64((const __m128i *)from));
}

/* Their roots are -i and (+-1 - i) / sqrt(2), and on integers they need no rounding. */
static void first_two_layers(complex_block x[BLOCKS], const short_poly *f) {
    const u32x8 root_half = splat(fft_roots[2].re);
    for (unsigned i = 0; i < LANES; i++) {
        const int8_t *const at = f->at + LANES * i;
        const u32x8 f1 = widened(at + N / 4), f3 = widened(at + 3 * N / 4);
        const u32x8 re = widened(at) << FFT_FRACTION_BITS, t_re = root_half * (f1 - f3);
        const u32x8 im = widened(at + N / 2) << FFT_FRACTION_BITS, t_im = root_half * (f1 + f3);
        x[0].re[i] = x[3].re[i] = re + t_re;
        x[1].re[i] = x[2].re[i] = re - t_re;
        x[0].im[i] = -im - t_im;
        x[1].im[i] = t_im - im;
        x[2].im[i] = im - t_im;
        x[3].im[i] = im + t_im;
    }
}

/* Adds to the block's energies, which stay transposed. */
static void last_six_layers(u32x8 energy[LANES], complex_block *restrict x, unsigned block) {
    EACH_BUTTERFLY(depth, i) {
        const complex_int w = fft_roots[wide_index(block, depth, branch(depth, i))];
        butterfly(x, upper(depth, i), lower(depth, i), splat(w.re), splat(w.im));
    }
    transpose(x->re);
    transpose(x->im);
    EACH_BUTTERFLY(depth, i) {
        const u32x8 *w = narrow_pair(fft_lane_roots, block, depth, branch(depth, i));
        butterfly(x, upper(depth, i), lower(depth, i), w[0], w[1]);
    }
    UNROLLED for (unsigned i = 0; i < LANES; i++) {
        energy[i] += square(x->re[i]) + square(x->im[i]);
    }
}

void key_spectrum(uint32_t energy[N], const short_poly s[SECRET_POLYS]) {
    PQRIG_ASSERT_ABS_LE((const int8_t *)s, SECRET_POLYS * N, 2);
    u32x8 sum[BLOCKS][LANES] = {0};
    for (unsigned i = 0; i < SECRET_POLYS; i++) {
        complex_block x[BLOCKS];
        first_two_layers(x, &s[i]);
        for (unsigned block = 0; block < BLOCKS; block++)
            last_six_layers(sum[block], &x[block], block);
    }
    for (unsigned block = 0; block < BLOCKS; block++)
        transpose(sum[block]);
    memcpy(energy, sum, sizeof sum);
}
