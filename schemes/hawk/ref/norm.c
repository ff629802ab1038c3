/* SPDX-License-Identifier: MIT */
/* The length of w under Q, without q11.
 *
 * Since q00 q11 = 1 + q01 q01*, the squared length is the constant term of (u u* + w1 w1*) / q00,
 * where u = q00 w0 + q01 w1. Summing that over half the roots gives N / 2 times the constant term.
 * The bounds on keys and signatures keep the sum below P0 P1, so it is small if it has the same
 * small residue modulo both. One prime alone would admit forgeries. */
#include "q00.h"
#include "verify.h"

static void transform(int32_t out[N], const int16_t a[N], const modulus *m) {
    for (size_t i = 0; i < N; i++)
        out[i] = a[i];
    modp_ntt(out, LOG_N, m);
}

/* R^2 / a, by Fermat's little theorem. */
static int32_t inverse(int32_t a, const modulus *m) {
    int32_t power = m->r;
    for (uint32_t exponent = (uint32_t)m->p - 2; exponent > 0; exponent >>= 1) {
        if (exponent & 1)
            power = modp_multiply(power, a, m);
        a = modp_multiply(a, a, m);
    }
    return power;
}

bool is_short(const public_key *key, const int16_t s0[N], const int8_t h0[N], const int16_t w1[N]) {
    norm_spectra spectra;
    int32_t sums[2];
    for (size_t prime = 0; prime < 2; prime++) {
        const modulus *m = &moduli[prime];
        transform_q00(spectra.q00, key->q00, m);
        transform(spectra.q01, key->q01, m);
        transform(spectra.w1, w1, m);
        for (size_t i = 0; i < N; i++)
            spectra.w0[i] = h0[i] - 2 * s0[i];
        modp_ntt(spectra.w0, LOG_N, m);

        const fraction sum = sum_norm_terms(&spectra, m);
        if (sum.denominator == 0)
            return false;
        const int32_t over_r_squared = modp_multiply(sum.numerator, inverse(sum.denominator, m), m);
        sums[prime] = modp_positive(modp_times_r(modp_times_r(over_r_squared, m), m), m);
    }
    return sums[0] == sums[1] && (uint32_t)sums[0] % (N / 2) == 0 &&
           sums[0] <= MAX_X_NORM * (N / 2);
}
