/* SPDX-License-Identifier: MIT */
#include "verify.h"

static inline int32_t u_at(const norm_spectra *s, size_t i, int32_t q00, const modulus *m) {
    return modp_add(modp_multiply(q00, s->w0[i], m), modp_multiply(s->q01[i], s->w1[i], m), m);
}

fraction sum_norm_terms(const norm_spectra *s, const modulus *modulo) {
    const modulus m = *modulo;
    const int32_t r_inverse = modp_reduce(1, &m);
    fraction sum = {0, 1};
    for (size_t i = 0, mirror = N - 1; i < N / 2; i++, mirror--) {
        const int32_t q00 = s->q00[i], w1_squared = modp_multiply(s->w1[i], s->w1[mirror], &m);
        /* The two products are about p^2 / 4 and p^2 / 2 at most, so their sum gives a residue. */
        const int64_t first = long_product(u_at(s, i, q00, &m), u_at(s, mirror, q00, &m));
        const int32_t term = modp_reduce(add_product(first, w1_squared, r_inverse), &m);
        sum = fraction_add(sum, (fraction){term, q00}, &m);
    }
    return sum;
}
