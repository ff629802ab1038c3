/* SPDX-License-Identifier: MIT */
#include "narrow.h"

#include "decompose.h"
#include "ntt.h"
#include "pqrig_bounds.h"
#include "pqrig_ct.h"
#include "runs.h"
#include "sample.h"

#define MATRIX_RUN 64

static inline int32_t get(const narrow_four *four, unsigned k) {
    const int32_t *w = four->words;
    return k < 3 ? w[k] >> 8 : (w[0] & 0xff) | (w[1] & 0xff) << 8 | (int8_t)w[2] * 0x10000;
}

/* Q is 2^23 - 8191, so for |x| < 6 Q this leaves at most 2^22 + 6 * 8191 < 0.51 Q. */
static inline int32_t shrink(int32_t x) {
    PQRIG_ASSERT_ABS_LT(&x, 1, 6 * Q);
    const int32_t result = x - ((x + (1 << (Q_BITS - 1))) >> Q_BITS) * Q;
    PQRIG_ASSERT_ABS_LT(&result, 1, 0.51 * Q);
    return result;
}

static inline void put(narrow_four *four, const int32_t x[4]) {
    const int32_t last = shrink(x[3]);
    UNROLL
    for (unsigned k = 0; k < 3; k++)
        four->words[k] = shrink(x[k]) * 0x100 | (last >> 8 * k & 0xff);
}

/* a b / 2^32 modulo Q: at most Q / 2 + |a b| / 2^32. */
static inline int32_t montgomery_product(int32_t a, int32_t b) {
    const int64_t product = (int64_t)a * b;
    const int32_t multiple = (int32_t)((uint32_t)product * -(uint32_t)Q_INVERSE);
    return (int32_t)((product + (int64_t)multiple * Q) >> 32);
}

void narrow_store(narrow *out, const poly *w) {
    for (unsigned i = 0; i < N / 4; i++)
        put(&out->fours[i], &w->at[4 * i]);
}

void narrow_load(poly *w, const narrow *in) {
    for (unsigned i = 0; i < N / 4; i++) {
        const narrow_four four = in->fours[i];
        UNROLL
        for (unsigned k = 0; k < 4; k++)
            w->at[4 * i + k] = get(&four, k);
    }
    PQRIG_ASSERT_ABS_LT(w->at, N, 0.51 * Q);
}

void narrow_add_to(poly *sum, const narrow *term) {
    for (unsigned i = 0; i < N / 4; i++) {
        const narrow_four four = term->fours[i];
        UNROLL
        for (unsigned k = 0; k < 4; k++)
            sum->at[4 * i + k] += get(&four, k);
    }
}

/* In accumulate.S. */
void accumulate(narrow_four *sum, const int32_t *a, const int32_t *b, unsigned count);

void add_matrix_product(narrow *sum_hat, const uint8_t rho[SEED_BYTES], unsigned row,
                        unsigned column, const poly *v_hat) {
    shake128incctx g;
    start_matrix_stream(&g, rho, row, column);
    for (unsigned n = 0; n < N; n += MATRIX_RUN) {
        int32_t run[MATRIX_RUN];
        sample_matrix_run(run, MATRIX_RUN, &g);
        accumulate(&sum_hat->fours[n / 4], run, &v_hat->at[n], MATRIX_RUN);
    }
}

void expand_challenge(narrow *c_hat, const uint8_t c_tilde[C_TILDE_BYTES], poly *work) {
    sample_in_ball(work, c_tilde);
    ntt(work, work);
    narrow_store(c_hat, work);
}

void multiply_by_challenge(poly *w, const narrow *c_hat) {
    PQRIG_ASSERT_ABS_LT(w->at, N, Q);
    ntt(w, w);
    for (unsigned i = 0; i < N / 4; i++) {
        const narrow_four four = c_hat->fours[i];
        UNROLL
        for (unsigned k = 0; k < 4; k++)
            w->at[4 * i + k] = montgomery_product(w->at[4 * i + k], get(&four, k));
    }
}

void narrow_make_hint(hint *h, const poly *z, const narrow *r) {
    *h = (hint){0};
    for (unsigned n = 0; n < N; n++) {
        const int32_t before = get(&r->fours[n / 4], n % 4), after = before + z->at[n];
        h->words[n / 32] |= pqrig_differs(decompose(before).high, decompose(after).high) << n % 32;
    }
}
