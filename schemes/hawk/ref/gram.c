/* SPDX-License-Identifier: MIT */
#include "gram.h"

void transform_pair(spectrum_pair *out, const small_pair *a) {
    for (size_t half = 0; half < 2; half++) {
        for (size_t i = 0; i < N; i++)
            out->half[half][i] = a->half[half][i];
        modp_ntt(out->half[half], LOG_N, &moduli[0]);
    }
}

void inner_product(int32_t out[N], const spectrum_pair *a, const spectrum_pair *b) {
    const modulus m = moduli[0];
    for (size_t i = 0; i < N; i++)
        out[i] = modp_add(modp_multiply(a->half[0][i], b->half[0][N - 1 - i], &m),
                          modp_multiply(a->half[1][i], b->half[1][N - 1 - i], &m), &m);
    modp_inverse_ntt(out, LOG_N, &moduli[0]);
}
