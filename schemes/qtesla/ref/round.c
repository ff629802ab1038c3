/* SPDX-License-Identifier: MIT */
/* Rounding, and the tests that reject a signing attempt. Each test gathers the sign bits of
 * "bound - value" over the whole polynomial, so it shows nothing of where it failed. */
#include "poly.h"
#include "pqrig_bounds.h"
#include "pqrig_ct.h"
#include "reduce.h"

#define HALF_STEP (1 << (D - 1))

/* A tie rounds down, leaving low(x) = +2^(D-1). */
static int32_t high(int32_t x) {
    return (x + HALF_STEP - 1) >> D;
}

static int32_t low(int32_t x) {
    return x - high(x) * (1 << D);
}

void poly_high_bits(uint8_t out[N], const poly *v) {
    PQRIG_ASSERT_ABS_LE(v->coeffs, N, HALF_Q);
    for (unsigned j = 0; j < N; j++)
        out[j] = (uint8_t)high(v->coeffs[j]);
}

int z_is_rejected(const poly *z) {
    PQRIG_ASSERT_ABS_LT(z->coeffs, N, 1 << 30);
    int32_t slack = 0;
    for (unsigned j = 0; j < N; j++)
        slack |= B - L - pqrig_abs(z->coeffs[j]);
    return pqrig_negative_mask(slack) & 1;
}

int w_is_rejected(const poly *w) {
    PQRIG_ASSERT_ABS_LE(w->coeffs, N, Q);
    int32_t slack = 0;
    for (unsigned j = 0; j < N; j++) {
        const int32_t x = centre(w->coeffs[j]);
        slack |= HALF_Q - L - 1 - pqrig_abs(x);
        slack |= HALF_STEP - L - 1 - pqrig_abs(low(x));
    }
    return pqrig_negative_mask(slack) & 1;
}
