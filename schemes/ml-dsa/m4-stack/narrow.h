/* SPDX-License-Identifier: MIT */
/* Polynomials in three bytes a coefficient, and products that never hold an entry of A. */
#ifndef ML_DSA_NARROW_H
#define ML_DSA_NARROW_H

#include "hint.h"
#include "poly.h"

/* A function whose frame must be gone before its caller's next call. */
#define OWN_FRAME __attribute__((noinline))

/* Four coefficients with |x| < 0.51 Q: one in the top 24 bits of each word, and the last in their
 * low bytes, the least significant first. All zeros is zero. */
typedef struct {
    int32_t words[3];
} narrow_four;

typedef struct {
    narrow_four fours[N / 4];
} narrow;

/* Needs |w| < 6 Q. */
void narrow_store(narrow *out, const poly *w);
void narrow_load(poly *w, const narrow *in);
void narrow_add_to(poly *sum, const narrow *term);

/* Adds entry (row, column) of A, times v_hat from ntt. Such a sum is as good as dot_product's. */
void add_matrix_product(narrow *sum_hat, const uint8_t rho[SEED_BYTES], unsigned row,
                        unsigned column, const poly *v_hat);

/* The transform of SampleInBall(c_tilde), by way of `work`. */
void expand_challenge(narrow *c_hat, const uint8_t c_tilde[C_TILDE_BYTES], poly *work);

/* w = c w, from R_q to T_q as dot_product leaves it. Needs |w| < Q. */
void multiply_by_challenge(poly *w, const narrow *c_hat);

/* As make_hint. */
void narrow_make_hint(hint *h, const poly *z, const narrow *r);

#endif
