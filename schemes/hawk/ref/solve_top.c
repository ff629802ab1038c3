/* SPDX-License-Identifier: MIT */
/* At depths 0 and 1 the degree is high and the numbers are short, so products go through the NTT.
 */
#include <string.h>

#include "compiler.h"
#include "gram.h"
#include "pqrig_bounds.h"
#include "pqrig_ct.h"
#include "pqrig_wipe.h"
#include "q00.h"
#include "solve.h"

#define HALF (N / 2)

#define P0_INVERSE_TIMES_R 942807490 /* R / P0 modulo P1 */

/* The last quotient is taken from numbers scaled by 2^-10, so that their spectra fit. */
#define TOP_SHIFT 22

/* The norm's value at the square of a root is the product of the values at that root and its
 * opposite. The published solver also needs f to be invertible modulo P0. */
NOINLINE bool first_norms(bigpoly deeper[2], const small_pair *fg) {
    const modulus *m = &moduli[0];
    spectrum_pair spectra;
    transform_pair(&spectra, fg);
    int32_t all_nonzero = -1;
    for (size_t i = 0; i < N; i++)
        all_nonzero &= spectra.half[0][i] | -spectra.half[0][i];
    for (size_t half = 0; half < 2; half++) {
        int32_t *a = spectra.half[half];
        for (size_t i = 0; i < HALF; i++)
            a[i] = modp_multiply(a[2 * i], a[2 * i + 1], m);
        modp_inverse_ntt(a, LOG_N - 1, m);
        PQRIG_ASSERT_ABS_LE(a, HALF, 1 << 16);
        for (size_t i = 0; i < HALF; i++)
            deeper[half].digits[i] = a[i];
    }
    PQRIG_WIPE(spectra);
    return pqrig_declassify_nonzero((uint32_t)all_nonzero >> 31);
}

/* A coefficient of the product is below 2^31 2^16 N / 2 <= 2^56, so two residues determine it. */
NOINLINE void multiply_first_norm(bigpoly *out, const int32_t k[HALF], const bigpoly *a) {
    _Alignas(VECTOR_ALIGNMENT) int32_t residues[2][HALF], factor[HALF];
    for (size_t prime = 0; prime < 2; prime++) {
        const modulus *m = &moduli[prime];
        for (size_t i = 0; i < HALF; i++) {
            residues[prime][i] = modp_add(k[i], 0, m);
            factor[i] = (int32_t)a->digits[i];
        }
        modp_ntt(residues[prime], LOG_N - 1, m);
        modp_ntt(factor, LOG_N - 1, m);
        for (size_t i = 0; i < HALF; i++)
            residues[prime][i] = modp_multiply(residues[prime][i], factor[i], m);
        modp_inverse_ntt(residues[prime], LOG_N - 1, m);
    }
    for (size_t i = 0; i < HALF; i++) {
        const int32_t gap = residues[1][i] - residues[0][i];
        const int32_t multiple = modp_multiply(P0_INVERSE_TIMES_R, gap, &moduli[1]);
        column value = residues[0][i] + (int64_t)P0 * modp_centred(multiple, &moduli[1]);
        PQRIG_ASSERT_ABS_LE(&value, 1, INT64_C(1) << 56);
        for (size_t row = 0; row < out->rows; row++)
            bigpoly_row(out, row)[i] = carry_on(&value);
    }
    bigpoly_wrap(out, (uint32_t)(DIGIT_BITS * out->rows));
    PQRIG_WIPE(residues);
    PQRIG_WIPE(factor);
}

/* The spectrum of deeper(X^2) a(-X). The deeper solution has one limb. */
static void lift(int32_t out[N], const bigpoly *deeper, const int32_t a[N]) {
    const modulus *m = &moduli[0];
    for (size_t i = 0; i < HALF; i++) {
        column value = 0;
        for (size_t row = deeper->rows; row-- > 0;)
            value = value * (DIGIT_MASK + 1) + bigpoly_row(deeper, row)[i];
        out[i] = modp_times_r((int32_t)value, m);
    }
    modp_ntt(out, LOG_N - 1, m);
    for (size_t i = HALF; i-- > 0;) {
        const int32_t value = out[i];
        out[2 * i] = modp_multiply(value, a[2 * i + 1], m);
        out[2 * i + 1] = modp_multiply(value, a[2 * i], m);
    }
}

/* k = round(k / q00) */
static NOINLINE bool divide_by_q00(int32_t k[N], const int16_t q00[HALF]) {
    fixed z[N], energy[HALF];
    fft64_of_q00(z, q00, TOP_SHIFT);
    memcpy(energy, z, sizeof energy);
    for (size_t i = 0; i < N; i++)
        z[i] = (fixed)k[i] << TOP_SHIFT;
    fft64(z, LOG_N);
    const uint32_t by_zero = fixed_divide(z, energy, HALF) | fixed_divide(z + HALF, energy, HALF);
    inverse_fft64(z, LOG_N);
    for (size_t i = 0; i < N; i++)
        k[i] = fixed_nearest(z[i]);
    PQRIG_WIPE(z);
    return !pqrig_declassify_nonzero(by_zero);
}

/* The spectra of (F, G) -= k (f, g). Overwrites k. */
static void subtract_multiple(spectrum_pair *FG, int32_t k[N], const spectrum_pair *fg) {
    const modulus *m = &moduli[0];
    for (size_t i = 0; i < N; i++)
        k[i] = modp_times_r(k[i], m);
    modp_ntt(k, LOG_N, m);
    for (size_t half = 0; half < 2; half++)
        for (size_t i = 0; i < N; i++)
            FG->half[half][i] =
                modp_subtract(FG->half[half][i], modp_multiply(k[i], fg->half[half][i], m), m);
}

static bool is_solved(const spectrum_pair *FG, const spectrum_pair *fg) {
    const modulus *m = &moduli[0];
    const int32_t one = modp_reduce(1, m); /* over R, as the products are */
    int32_t error = 0;
    for (size_t i = 0; i < N; i++) {
        const int32_t determinant =
            modp_subtract(modp_multiply(fg->half[0][i], FG->half[1][i], m),
                          modp_multiply(fg->half[1][i], FG->half[0][i], m), m);
        error |= modp_subtract(determinant, one, m);
    }
    return !pqrig_declassify_nonzero((uint32_t)error);
}

/* Overwrites the spectra. */
static bool to_bytes(small_pair *out, spectrum_pair *spectra) {
    const modulus *m = &moduli[0];
    int32_t excess = 0;
    for (size_t half = 0; half < 2; half++) {
        int32_t *a = spectra->half[half];
        for (size_t i = 0; i < N; i++)
            a[i] = modp_reduce(a[i], m);
        modp_inverse_ntt(a, LOG_N, m);
        for (size_t i = 0; i < N; i++) {
            excess |= (INT8_MAX - a[i]) | (INT8_MAX + a[i]);
            out->half[half][i] = (int8_t)a[i];
        }
    }
    return !pqrig_declassify_nonzero((uint32_t)excess >> 31);
}

NOINLINE bool solve_top(small_pair *FG, const bigpoly deeper[2], const small_pair *fg,
                        const int16_t q00[HALF]) {
    spectrum_pair first, second; /* the columns (f, g) and (F, G) */
    _Alignas(VECTOR_ALIGNMENT) int32_t k[N];
    transform_pair(&first, fg);
    lift(second.half[0], &deeper[0], first.half[1]);
    lift(second.half[1], &deeper[1], first.half[0]);
    inner_product(k, &second, &first);
    const bool divisible = divide_by_q00(k, q00);
    subtract_multiple(&second, k, &first);
    const bool solved = divisible && is_solved(&second, &first) && to_bytes(FG, &second);
    PQRIG_WIPE(first);
    PQRIG_WIPE(second);
    PQRIG_WIPE(k);
    return solved;
}
