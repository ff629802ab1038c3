/* SPDX-License-Identifier: MIT */
/* The tests that reject a signing attempt. Each gathers the sign bits of "bound - value" over the
 * whole polynomial, so it shows nothing of where it failed. */
#include "poly.h"
#include "pqrig_bounds.h"
#include "pqrig_ct.h"

#define STEP (1 << D)

/* Negative if and only if |x| > bound. */
static int32_t slack_within(int32_t x, int32_t bound) {
    return (bound - x) | (bound + x);
}

int z_is_rejected(const poly *z) {
    PQRIG_ASSERT_ABS_LT(z->coeffs, N, 1 << 30);
    int32_t slack = 0;
#pragma GCC unroll 8
    for (unsigned j = 0; j < N; j++)
        slack |= slack_within(z->coeffs[j], B - L);
    return pqrig_negative_mask(slack) & 1;
}

/* w needs no centring: what is up to L beyond HALF_Q fails the first test, wrapped or not. */
int w_is_rejected(const poly *w) {
    PQRIG_ASSERT_ABS_LE(w->coeffs, N, HALF_Q + L);
    int32_t slack = 0;
#pragma GCC unroll 4
    for (unsigned j = 0; j < N; j++) {
        const int32_t x = w->coeffs[j];
        slack |= slack_within(x, HALF_Q - L - 1);
        /* The shift takes the low(x) that fail, STEP/2 - L to STEP/2 + L, to 0 to 2L. */
        slack |= ((x - (STEP / 2 - L)) & (STEP - 1)) - (2 * L + 1);
    }
    return pqrig_negative_mask(slack) & 1;
}
