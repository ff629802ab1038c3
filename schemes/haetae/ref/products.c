/* SPDX-License-Identifier: MIT */
/* Sums of products. */
#include "poly.h"
#include "pqrig_bounds.h"

/* x / 2^32 modulo Q (Montgomery), at most Q/2 + |x| / 2^32 in magnitude. */
static int32_t montgomery_reduce(int64_t x) {
    const int32_t multiple = (int32_t)((uint32_t)x * Q_INVERSE);
    return (int32_t)((x - (int64_t)multiple * Q) >> 32);
}

/* The sum of products is below 2^39. */
void poly_dot(poly *sum, const residues a[], const poly v[], unsigned count) {
    PQRIG_ASSERT(count == 1 || count == L - 1 || count == L);
    PQRIG_ASSERT_ABS_LT((const int32_t *)v, count * N, 1 << 20);
    for (unsigned n = 0; n < N; n++) {
        int64_t total = 0;
        for (unsigned j = 0; j < count; j++)
            total += (int64_t)a[j].at[n] * v[j].at[n];
        PQRIG_ASSERT_ABS_LT(&total, 1, INT64_C(1) << 39);
        sum->at[n] = montgomery_reduce(total);
    }
    PQRIG_ASSERT_ABS_LT(sum->at, N, Q);
}

uint64_t poly_norm(const poly *f) {
    uint64_t sum = 0;
    for (unsigned n = 0; n < N; n++)
        sum += (uint64_t)((int64_t)f->at[n] * f->at[n]);
    return sum;
}
