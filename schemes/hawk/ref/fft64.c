/* SPDX-License-Identifier: MIT */
#include "fixed.h"
#include "tables.h"

void fft64(fixed *z, unsigned log_degree) {
    const size_t half = (size_t)1 << (log_degree - 1);
    for (size_t blocks = 1, span = half / 2; span > 0; blocks *= 2, span /= 2) {
        for (size_t block = 0; block < blocks; block++) {
            const int64_t *parts = fft64_roots[blocks + block];
            const fixed_complex root = {(fixed)parts[0], (fixed)parts[1]};
            fixed *x = z + 2 * span * block, *y = x + span;
            for (size_t re = 0, im = half; re < span; re++, im++) {
                const fixed_complex kept = {x[re], x[im]};
                const fixed_complex turned = complex_multiply(root, (fixed_complex){y[re], y[im]});
                x[re] = kept.re + turned.re;
                y[re] = kept.re - turned.re;
                x[im] = kept.im + turned.im;
                y[im] = kept.im - turned.im;
            }
        }
    }
}

void inverse_fft64(fixed *z, unsigned log_degree) {
    const size_t half = (size_t)1 << (log_degree - 1);
    for (size_t blocks = half / 2, span = 1; blocks > 0; blocks /= 2, span *= 2) {
        for (size_t block = 0; block < blocks; block++) {
            const int64_t *parts = fft64_roots[blocks + block];
            const fixed_complex root = {(fixed)parts[0], -(fixed)parts[1]};
            fixed *x = z + 2 * span * block, *y = x + span;
            for (size_t re = 0, im = half; re < span; re++, im++) {
                const fixed_complex a = {x[re], x[im]}, b = {y[re], y[im]};
                x[re] = fixed_halve(a.re + b.re);
                x[im] = fixed_halve(a.im + b.im);
                const fixed_complex gap = {fixed_halve(a.re - b.re), fixed_halve(a.im - b.im)};
                const fixed_complex turned = complex_multiply(root, gap);
                y[re] = turned.re;
                y[im] = turned.im;
            }
        }
    }
}
