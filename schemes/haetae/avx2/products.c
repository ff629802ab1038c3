/* SPDX-License-Identifier: MIT */
/* Sums of products. */
#include "pqrig_bounds.h"
#include "vector.h"

/* Montgomery's reduction, which leaves the result in the high word. */
INLINE u64x4 montgomery_reduce(u64x4 x) {
    return x - signed_product(unsigned_product(x, (u64x4)splat(Q_INVERSE)), (u64x4)splat(Q));
}

void poly_dot(poly *sum, const residues a[], const poly v[], unsigned count) {
    PQRIG_ASSERT(count == 1 || count == L - 1 || count == L);
    PQRIG_ASSERT_ABS_LT((const int32_t *)v, count * N, 1 << 20);
    for (unsigned i = 0; i < VECTORS; i++) {
        u64x4 even = {0}, odd = {0};
        for (unsigned j = 0; j < count; j++) {
            const u32x8 x = (u32x8)_mm256_cvtepu16_epi32(((const __m128i *)a[j].at)[i]);
            const u32x8 y = ((const u32x8 *)v[j].at)[i];
            even += signed_product((u64x4)x, (u64x4)y);
            odd += signed_product(odd_lanes(x), odd_lanes(y));
        }
        ((u32x8 *)sum->at)[i] = high_words(montgomery_reduce(even), montgomery_reduce(odd));
    }
    PQRIG_ASSERT_ABS_LT(sum->at, N, Q);
}

uint64_t poly_norm(const poly *f) {
    u64x4 sum = {0};
    UNROLLED for (unsigned i = 0; i < VECTORS; i++) {
        const u32x8 x = ((const u32x8 *)f->at)[i];
        sum += signed_product((u64x4)x, (u64x4)x) + signed_product(odd_lanes(x), odd_lanes(x));
    }
    return sum[0] + sum[1] + sum[2] + sum[3];
}
