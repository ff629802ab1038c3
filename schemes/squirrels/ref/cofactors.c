/* SPDX-License-Identifier: MIT */
/* The vector u, by iterative refinement. Doubles suffice to find an ever longer integer vector w
 * with a small B' w. In the end w_i / w_N is so near u_i / u_N that continued fractions find it. */
#include <string.h>

#include "keygen.h"
#include "pqrig_bounds.h"

/* From w = (0, ..., 0, 1), each round replaces w by 2^32 w - e, where e is the rounded solution of
 * B' e = 2^32 B' w. The residuals B' w are exact: e is shorter than 2^42, and a row than 2^6. */
static void refine(key_draft *draft) {
    const secret_key *key = draft->key;
    _Alignas(VECTOR_ALIGNMENT) double e[N], previous[N] = {0};
    double residuals[N - 1];
    for (size_t i = 0; i < N; i++)
        draft->digits[i][ROUNDS] = i == N - 1;
    for (size_t i = 0; i < N - 1; i++)
        residuals[i] = key->basis[i][N - 1];

    for (size_t limb = ROUNDS; limb-- > 0;) {
        memset(e, 0, sizeof e);
        for (size_t i = 0; i < N - 1; i++) {
            /* The last round's e is taken off only now, to read the basis once a round. */
            const dot_pair along = integer_dots(key->basis[i], previous, e);
            residuals[i] = times(residuals[i] - along.first, 0x1p32);
            const double lacking = residuals[i] - along.second;
            add_multiple(e, lacking / draft->squared_norms[i], key->orthogonal[i]);
        }
        for (size_t i = 0; i < N; i++) {
            PQRIG_ASSERT(__builtin_fabs(e[i]) < 0x1p42);
            previous[i] = nearest(e[i]);
            draft->digits[i][limb] = -(int64_t)previous[i];
        }
    }
}

/* Rounds denominator w_i / w_N, and tells whether it was within 2^-32 of an integer. For that, the
 * upper half of the limbs is enough. */
static bool scale_exactly(big *u, const big *denominator, const big *w, const big *w_last) {
    big divisor, slack, rest;
    big_drop_limbs(&divisor, w_last, DELTA_LIMBS);
    big_drop_limbs(&slack, &divisor, 1);
    big_drop_limbs(u, w, DELTA_LIMBS);
    big_multiply(u, u, denominator);
    big_add(u, u, &slack);
    big_divide(u, &rest, u, &divisor);
    big_subtract(&rest, &rest, &slack);
    return !big_exceeds(&rest, &slack);
}

/* u_N is the least common denominator of the fractions. It grows only a few times. */
static bool recognise_fractions(key_draft *draft) {
    big *u = draft->u, *denominator = &u[N - 1];
    big w, w_last, factor, scaled;
    big_from_digits(&w_last, draft->digits[N - 1], ROUNDS + 1);
    if (w_last.negative || w_last.length < ROUNDS) /* u_N is tiny, and w too imprecise */
        return false;

    big_set(denominator, 1);
    for (size_t i = 0; i < N - 1; i++) {
        big_from_digits(&w, draft->digits[i], ROUNDS + 1);
        if (scale_exactly(&u[i], denominator, &w, &w_last))
            continue;
        big_multiply(&scaled, denominator, &w);
        big_euclid(&scaled, &factor, &scaled, &w_last, &draft->delta);
        factor.negative = false;
        big_multiply(denominator, denominator, &factor);
        if (factor.length == 0 || big_exceeds(denominator, &draft->delta) ||
            !scale_exactly(&u[i], denominator, &w, &w_last))
            return false;
        for (size_t k = 0; k < i; k++)
            big_multiply(&u[k], &u[k], &factor);
    }
    return true;
}

/* Whether B' u = 0 modulo 2^32. As u is a rounded multiple of w, that is a check over the integers.
 */
static bool is_orthogonal(const key_draft *draft) {
    uint32_t low[N], sums = 0;
    for (size_t k = 0; k < N; k++)
        low[k] = (uint32_t)big_digit(&draft->u[k], 0);
    for (size_t i = 0; i < N - 1 && sums == 0; i++)
        for (size_t k = 0; k < N; k++)
            sums += (uint32_t)draft->key->basis[i][k] * low[k];
    return sums == 0;
}

bool find_orthogonal_vector(key_draft *draft) {
    refine(draft);
    return recognise_fractions(draft) && is_orthogonal(draft);
}
