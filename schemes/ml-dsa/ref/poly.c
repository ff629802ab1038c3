/* SPDX-License-Identifier: MIT */
#include "poly.h"

#include "norm.h"
#include "pqrig_bounds.h"

void poly_add(poly *restrict sum, const poly *restrict term) {
    PQRIG_ASSERT_ABS_LT(sum->at, N, 1 << 30);
    PQRIG_ASSERT_ABS_LT(term->at, N, 1 << 30);
    UNROLL
    for (unsigned n = 0; n < N; n++)
        sum->at[n] += term->at[n];
}

void poly_negate(poly *w) {
    PQRIG_ASSERT_ABS_LT(w->at, N, 1 << 30);
    UNROLL
    for (unsigned n = 0; n < N; n++)
        w->at[n] = -w->at[n];
}

bool norm_is_below(const poly *w, int32_t bound) {
    int32_t margins = 0;
    UNROLL
    for (unsigned n = 0; n < N; n++)
        margins |= margin(w->at[n], bound);
    return all_within(margins);
}
