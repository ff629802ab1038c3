/* SPDX-License-Identifier: MIT */
/* The last row is a huge solution of <u, x> = Delta, shortened by the other rows. */
#include "keygen.h"

/* The vector that has `count` times alpha, then zeros, and last beta. */
typedef struct {
    size_t count;
    big alpha, beta;
} solution;

/* Adds up coordinates of u until their sum is coprime to u_N. A few suffice. */
static bool solve(solution *x, const key_draft *draft) {
    const big *last = &draft->u[N - 1];
    big sum, gcd, one, unused;
    big_set(&sum, 0);
    big_set(&one, 1);
    x->count = 0;
    do {
        if (x->count == N - 1)
            return false;
        big_add(&sum, &sum, &draft->u[x->count++]);
        big_euclid(&gcd, &x->alpha, &sum, last, last);
    } while (big_exceeds(&gcd, &one));

    big_multiply(&x->alpha, &x->alpha, &draft->delta);
    big_divide(&unused, &x->alpha, &x->alpha, last);
    big_multiply(&sum, &sum, &x->alpha);
    big_subtract(&sum, &draft->delta, &sum);
    big_divide(&x->beta, &unused, &sum, last);
    return true;
}

static double coefficient(const double y[N], const key_draft *draft, size_t i) {
    return dot(draft->key->orthogonal[i], y) / draft->squared_norms[i];
}

/* Horner's rule on the limbs of x, with Babai's nearest plane after each. The high limbs of x alone
 * are all but orthogonal to u, so y comes out shorter than 2^9 each time, and stays exact. */
static void shorten(double y[N], const solution *x, const key_draft *draft) {
    size_t limb = x->alpha.length > x->beta.length ? x->alpha.length : x->beta.length;
    while (limb-- > 0) {
        for (size_t k = 0; k < N; k++)
            y[k] = times(y[k], 0x1p32) + (k < x->count ? (double)big_digit(&x->alpha, limb) : 0);
        y[N - 1] += (double)big_digit(&x->beta, limb);
        for (size_t i = N - 1; i-- > 0;)
            add_integer_multiple(y, -nearest(coefficient(y, draft, i)), draft->key->basis[i]);
    }
}

bool find_last_row(key_draft *draft) {
    solution x;
    _Alignas(VECTOR_ALIGNMENT) double y[N] = {0};
    if (!solve(&x, draft))
        return false;
    shorten(y, &x, draft);

    real *orthogonal = draft->key->orthogonal[N - 1];
    for (size_t k = 0; k < N; k++)
        orthogonal[k] = y[k];
    for (size_t i = 0; i < N - 1; i++)
        add_multiple(orthogonal, -coefficient(y, draft, i), draft->key->orthogonal[i]);
    /* This norm is Delta / |u|. If B' spans a sublattice of index g, it is g times the planned one,
     * and out of range. */
    if (!is_allowed_norm(square_root(dot(orthogonal, orthogonal))))
        return false;
    for (size_t k = 0; k < N; k++)
        draft->key->basis[N - 1][k] = (int32_t)y[k];
    return true;
}
