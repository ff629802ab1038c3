/* SPDX-License-Identifier: MIT */
/* Babai's round-off, a few bits at a time: (F, G) -= k (f, g) 2^shift, where k estimates
 * (F f* + G g*) / (f f* + g g*) / 2^shift from the leading bits. The shift falls on a fixed
 * schedule, whatever the true sizes are. */
#include <string.h>

#include "compiler.h"
#include "pqrig_bounds.h"
#include "pqrig_ct.h"
#include "pqrig_wipe.h"
#include "solve.h"

/* The part of the estimate that stays the same from round to round. */
typedef struct {
    fixed *weights[2]; /* the spectra of f* and g*, over f f* + g g* */
    uint32_t dropped;  /* low bits of f and g that lie below the window */
    uint32_t size;     /* of what is left of them; secret */
    unsigned log_degree;
} divisor;

/* bits / LIMB_BITS, for bits < 2^15. */
static uint32_t whole_limbs(uint32_t bits) {
    PQRIG_ASSERT(bits < 1 << 15);
    return bits * ((1 << 20) / LIMB_BITS + 1) >> 20;
}

static uint32_t excess_over(uint32_t a, uint32_t b) {
    return (a - b) & ~(uint32_t)pqrig_negative_mask((int32_t)(a - b));
}

static NOINLINE bool prepare(divisor *d, const bigpoly fg[2]) {
    const size_t half = fg->degree / 2;
    const uint32_t f_size = bigpoly_size(&fg[0]);
    d->size = excess_over(f_size + excess_over(bigpoly_size(&fg[1]), f_size), d->dropped);

    /* Scaled down to at most 2^15 / degree, f and g have spectra whose squares fit. */
    const uint32_t shift = excess_over(d->size, 15 - d->log_degree),
                   scale = 1u << (d->size - shift);
    fixed energy[half];
    memset(energy, 0, sizeof energy);
    for (size_t i = 0; i < 2; i++) {
        fixed *z = d->weights[i];
        bigpoly_to_fixed(z, &fg[i], d->dropped, shift);
        fft64(z, d->log_degree);
        for (size_t re = 0, im = half; re < half; re++, im++) {
            energy[re] += fixed_multiply(z[re], z[re]) + fixed_multiply(z[im], z[im]);
            z[re] *= scale;
            z[im] *= -(fixed)scale;
        }
    }
    uint32_t by_zero = 0;
    for (size_t i = 0; i < 2; i++) {
        by_zero |= fixed_divide(d->weights[i], energy, half);
        by_zero |= fixed_divide(d->weights[i] + half, energy, half);
    }
    PQRIG_WIPE(energy);
    return !pqrig_declassify_nonzero(by_zero);
}

/* The whole limbs below bit `dropped + shift` of F and G are lost before they are scaled. */
static NOINLINE void estimate(int32_t *k, const bigpoly FG[2], const divisor *d, uint32_t shift) {
    const size_t half = FG->degree / 2;
    const uint32_t lost = LIMB_BITS * whole_limbs(shift);
    fixed z[2][2 * half];
    for (size_t i = 0; i < 2; i++) {
        bigpoly_to_fixed(z[i], &FG[i], d->dropped + lost, d->size + shift - lost);
        fft64(z[i], d->log_degree);
    }
    for (size_t re = 0, im = half; re < half; re++, im++) {
        fixed_complex terms[2];
        for (size_t i = 0; i < 2; i++)
            terms[i] = complex_multiply((fixed_complex){z[i][re], z[i][im]},
                                        (fixed_complex){d->weights[i][re], d->weights[i][im]});
        z[0][re] = terms[0].re + terms[1].re;
        z[0][im] = terms[0].im + terms[1].im;
    }
    inverse_fft64(z[0], d->log_degree);
    for (size_t i = 0; i < 2 * half; i++)
        k[i] = fixed_nearest(z[0][i]);
    PQRIG_WIPE(z);
}

static NOINLINE void subtract_multiple(bigpoly FG[2], const int32_t *k, const bigpoly fg[2],
                                       uint32_t shift) {
    const size_t degree = FG->degree, rows = FG->rows - whole_digits(shift);
    digit digits[degree * rows];
    bigpoly product = {digits, degree, rows};
    for (size_t i = 0; i < 2; i++) {
        if (degree == N / 2)
            multiply_first_norm(&product, k, &fg[i]);
        else
            bigpoly_multiply(&product, k, &fg[i]);
        bigpoly_subtract_shifted(&FG[i], &product, shift);
    }
    PQRIG_WIPE(digits);
}

/* F and G may be this much longer than f and g. What is lost here is lost for good, which is how a
 * reduction that falls behind the schedule comes to fail. */
static void drop_top_limbs(bigpoly FG[2], const level *at, uint32_t shift) {
    const uint32_t wanted = at->small.limbs + whole_limbs(shift + LIMB_BITS - 1);
    const uint32_t limbs = wanted < at->large.limbs ? wanted : at->large.limbs;
    bigpoly_wrap(&FG[0], LIMB_BITS * limbs);
    bigpoly_wrap(&FG[1], LIMB_BITS * limbs);
}

bool shorten(bigpoly FG[2], const bigpoly fg[2], unsigned depth) {
    const level *at = &levels[depth];
    fixed weights[2][FG->degree];
    int32_t k[FG->degree];
    divisor d = {.weights = {weights[0], weights[1]},
                 .dropped = LIMB_BITS * (at->small.limbs - at->window),
                 .log_degree = LOG_N - depth};
    const bool divisible = prepare(&d, fg);
    for (uint32_t shift = LIMB_BITS * at->large.limbs - d.dropped; divisible && shift > 0;) {
        shift = shift > ROUND_BITS ? shift - ROUND_BITS : 0;
        drop_top_limbs(FG, at, shift);
        estimate(k, FG, &d, shift);
        subtract_multiple(FG, k, fg, shift);
    }
    drop_top_limbs(FG, at, 0);
    PQRIG_WIPE(weights);
    PQRIG_WIPE(k);
    return divisible;
}
