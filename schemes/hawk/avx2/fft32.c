/* SPDX-License-Identifier: MIT */
/* Eight butterflies at a time, rounding as the portable code does. A spectrum stays in the order
 * that the last zip leaves. */
#include "tables.h"
#include "vector.h"
#include "verify.h"

#define LANES 8
#define HALF  (N / 2)

typedef struct {
    vector re, im;
} complex8;

static inline complex8 load_complex(const int32_t *z) {
    return (complex8){load(z), load(z + HALF)};
}

static inline void store_complex(int32_t *z, complex8 value) {
    store(z, value.re);
    store(z + HALF, value.im);
}

static ALWAYS_INLINE complex8 roots_at(size_t index, size_t count) {
    return (complex8){load_repeated(fft32_roots[0] + index, 4 * count),
                      load_repeated(fft32_roots[1] + index, 4 * count)};
}

/* (x, y) = (x + t, x - t) / 2, where t has 31 more fractional bits than x. Only -2^31 fits a lane,
 * so the product with it is negated by subtracting. */
static inline void forward_part(vector *x, vector *y, wide t) {
    const wide minus_x = wide_product(*x, _mm256_set1_epi32(INT32_MIN));
    const wide zero = {_mm256_setzero_si256(), _mm256_setzero_si256()};
    *x = high_words(wide_subtract(t, minus_x));
    *y = high_words(wide_subtract(wide_subtract(zero, t), minus_x));
}

static ALWAYS_INLINE void forward_butterfly(complex8 *x, complex8 *y, complex8 root) {
    const wide re = wide_subtract(wide_product(root.re, y->re), wide_product(root.im, y->im));
    const wide im = wide_add(wide_product(root.re, y->im), wide_product(root.im, y->re));
    forward_part(&x->re, &y->re, re);
    forward_part(&x->im, &y->im, im);
}

static ALWAYS_INLINE void inverse_butterfly(complex8 *x, complex8 *y, complex8 root) {
    const vector re = _mm256_sub_epi32(x->re, y->re), im = _mm256_sub_epi32(x->im, y->im);
    x->re = _mm256_srai_epi32(_mm256_add_epi32(x->re, y->re), 1);
    x->im = _mm256_srai_epi32(_mm256_add_epi32(x->im, y->im), 1);
    y->re = high_words(wide_add(wide_product(root.re, re), wide_product(root.im, im)));
    y->im = high_words(wide_subtract(wide_product(root.re, im), wide_product(root.im, re)));
}

/* A layer with blocks of 2 span >= 16 entries. */
static ALWAYS_INLINE void wide_layer(int32_t z[N], size_t blocks, size_t span, bool inverse) {
    for (size_t block = 0; block < blocks; block++) {
        const complex8 root = roots_at(blocks + block, 1);
        for (int32_t *at = z + 2 * span * block, *end = at + span; at < end; at += LANES) {
            complex8 x = load_complex(at), y = load_complex(at + span);
            if (inverse)
                inverse_butterfly(&x, &y, root);
            else
                forward_butterfly(&x, &y, root);
            store_complex(at, x);
            store_complex(at + span, y);
        }
    }
}

/* A layer with `count` blocks in two vectors. */
static ALWAYS_INLINE void narrow_layer(int32_t z[N], size_t count, bool inverse) {
    size_t index = count * HALF / (2 * LANES);
    for (int32_t *at = z; at < z + HALF; at += 2 * LANES, index += count) {
        complex8 x = load_complex(at), y = load_complex(at + LANES);
        if (inverse) {
            inverse_butterfly(&x, &y, roots_at(index, count));
            unzip32(&x.re, &y.re);
            unzip32(&x.im, &y.im);
        } else {
            zip(&x.re, &y.re, sizeof *z);
            zip(&x.im, &y.im, sizeof *z);
            forward_butterfly(&x, &y, roots_at(index, count));
        }
        store_complex(at, x);
        store_complex(at + LANES, y);
    }
}

void fft32(int32_t z[N]) {
    for (size_t blocks = 1, span = HALF / 2; span >= LANES; blocks *= 2, span /= 2)
        wide_layer(z, blocks, span, false);
    narrow_layer(z, 2, false);
    narrow_layer(z, 4, false);
    narrow_layer(z, 8, false);
}

void inverse_fft32(int32_t z[N]) {
    narrow_layer(z, 8, true);
    narrow_layer(z, 4, true);
    narrow_layer(z, 2, true);
    for (size_t blocks = HALF / (2 * LANES), span = LANES; blocks > 0; blocks /= 2, span *= 2)
        wide_layer(z, blocks, span, true);
}
