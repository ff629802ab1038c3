/* SPDX-License-Identifier: MIT */
#include "pqrig_bounds.h"
#include "shoup.h"

static inline void forward_butterfly(vector *x, vector *y, factor w, vector p) {
    const vector turned = multiply(*y, w, p);
    *y = lift(_mm256_sub_epi32(*x, turned), p);
    *x = trim(_mm256_add_epi32(*x, turned), p);
}

/* A layer with `count` blocks in two vectors. A last zip restores the order. */
static ALWAYS_INLINE void narrow_layer(int32_t *a, size_t size, size_t branch, size_t count,
                                       const field *f) {
    size_t index = branch * count * size / (2 * LANES);
    for (int32_t *at = a; at < a + size; at += 2 * LANES, index += count) {
        vector x = load(at), y = load(at + LANES);
        zip(&x, &y, sizeof *a);
        forward_butterfly(&x, &y, factors_at(f, index, count), f->p);
        if (count == LANES)
            zip(&x, &y, sizeof *a);
        store(at, x);
        store(at + LANES, y);
    }
}

void modp_ntt_branch(int32_t *a, unsigned log_size, size_t branch, const modulus *m) {
    PQRIG_ASSERT(6 <= log_size && log_size <= LOG_N);
    PQRIG_ASSERT_ABS_LT(a, 1 << log_size, m->p);
    const field f = field_of(m);
    const size_t size = (size_t)1 << log_size;
    for (size_t blocks = 1, span = size / 2; span >= LANES; blocks *= 2, span /= 2) {
        for (size_t block = 0; block < blocks; block++) {
            const factor w = factors_at(&f, branch * blocks + block, 1);
            for (int32_t *at = a + 2 * span * block, *end = at + span; at < end; at += LANES) {
                vector x = load(at), y = load(at + span);
                if (blocks == 1) {
                    x = lift(x, f.p);
                    y = _mm256_add_epi32(y, f.p);
                }
                forward_butterfly(&x, &y, w, f.p);
                store(at, x);
                store(at + span, y);
            }
        }
    }
    narrow_layer(a, size, branch, 2, &f);
    narrow_layer(a, size, branch, 4, &f);
    narrow_layer(a, size, branch, 8, &f);
    PQRIG_ASSERT_RANGE(a, size, 0, m->p - 1);
}
