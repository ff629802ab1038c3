/* SPDX-License-Identifier: MIT */
#include "round.h"

#include "decompose.h"
#include "pqrig_bounds.h"
#include "pqrig_ct.h"

void power2round(poly *r1, poly *r0, const poly *r) {
    PQRIG_ASSERT_ABS_LT(r->at, N, 0.9 * Q);
    UNROLL
    for (unsigned n = 0; n < N; n++) {
        const int32_t x = mod_q(r->at[n]), high = (x + (1 << (D - 1)) - 1) >> D;
        r1->at[n] = high;
        r0->at[n] = x - (high << D);
    }
    PQRIG_ASSERT_RANGE(r1->at, N, 0, (1 << T1_BITS) - 1);
    PQRIG_ASSERT_RANGE(r0->at, N, 1 - (1 << (D - 1)), 1 << (D - 1));
}

void high_bits(poly *r1, const poly *r) {
    PQRIG_ASSERT_ABS_LT(r->at, N, 0.9 * Q);
    UNROLL
    for (unsigned n = 0; n < N; n++)
        r1->at[n] = decompose(r->at[n]).high;
    PQRIG_ASSERT_RANGE(r1->at, N, 0, W1_RANGE - 1);
}

void low_bits(poly *r0, const poly *r) {
    PQRIG_ASSERT_ABS_LT(r->at, N, 0.9 * Q);
    UNROLL
    for (unsigned n = 0; n < N; n++)
        r0->at[n] = decompose(r->at[n]).low;
    PQRIG_ASSERT_ABS_LE(r0->at, N, GAMMA2);
}

void make_hint(hint *h, const poly *z, const poly *r) {
    PQRIG_ASSERT_ABS_LT(r->at, N, 0.9 * Q);
    *h = (hint){0};
    UNROLL
    for (unsigned n = 0; n < N; n++) {
        const int32_t before = r->at[n], after = before + z->at[n];
        PQRIG_ASSERT_ABS_LT(&after, 1, 0.9 * Q);
        h->words[n / 32] |= pqrig_differs(decompose(before).high, decompose(after).high) << n % 32;
    }
}
