/* SPDX-License-Identifier: MIT */
/* The probabilities of acceptance. Each is made of sums whose terms are in ratios of small
 * integers. They are evaluated by Horner's rule, from the last term, as fractions, so nothing is
 * divided. Fewer than 2^23 operations go into one.
 *
 * Of `singles` pairs that can hold one zero and `doubles` pairs that hold two or none, z doubles
 * and m = ZEROS - 2 z singles hold the word's zeros in
 *
 *     G(z) = C(singles, m) C(doubles, z) 2^(m - z)
 *
 * ways, up to a factor that does not depend on z. A uniform word has (t, z) with a probability
 * proportional to C(HALF, t) G(z), for t singles and HALF - t doubles. */
#include "laws.h"
#include "pqrig_bounds.h"
#include "real.h"

#define CERTAIN 65536 /* as a bias */
#define V_FIXED (HALF - V_FREE)

typedef struct {
    real above, below;
} fraction;

/* G(z) over a range, and at two marked places in it or outside it, all times one factor. */
typedef struct {
    real total, first, marked[2];
} ways;

static unsigned excess(unsigned a, unsigned b) {
    return a > b ? a - b : 0;
}

/* x *= a b, in one step if that fits a limb. */
static void scale_by(real *x, uint32_t a, uint32_t b) {
    if ((uint64_t)a * b <= UINT32_MAX) {
        real_scale(x, a * b);
    } else {
        real_scale(x, a);
        real_scale(x, b);
    }
}

/* G must not be zero from `first` to `last`. */
static ways count_ways(unsigned singles, unsigned doubles, unsigned first, unsigned last,
                       const unsigned marks[2]) {
    ways w = {REAL_ONE, REAL_ONE, {REAL_ZERO, REAL_ZERO}};
    for (unsigned z = last;; z--) {
        for (unsigned i = 0; i < 2; i++)
            if (marks[i] == z)
                w.marked[i] = w.first;
        if (z == first)
            return w;
        /* G(z) / G(z - 1) = (m + 2) (m + 1) (doubles - z + 1) / (8 z spare (spare - 1)) */
        const unsigned m = ZEROS - 2 * z, spare = singles - m;
        scale_by(&w.total, (m + 2) * (m + 1), doubles - z + 1);
        for (unsigned i = 0; i < 2; i++)
            if (marks[i] >= z)
                scale_by(&w.marked[i], (m + 2) * (m + 1), doubles - z + 1);
        scale_by(&w.first, spare * (spare - 1), 8 * z);
        real_add(&w.total, &w.first);
    }
}

static void times_binomial(real *above, real *below, unsigned n, unsigned k) {
    for (unsigned i = 0; i < LESSER(k, n - k); i++) {
        real_scale(above, n - i);
        real_scale(below, i + 1);
    }
}

static void times_power(real *x, uint32_t base, unsigned exponent) {
    while (exponent-- > 0)
        real_scale(x, base);
}

/* The probability of t in Omega, up to a constant. */
static fraction wanted_t(unsigned t) {
    const u_law *law = &laws_of_u[t - law_of_v.first_t];
    const unsigned z = law->first_z, m = ZEROS - 2 * z;
    const ways w = count_ways(t, HALF - t, z, law->last_z, (unsigned[]){z, z});
    fraction p = {w.total, w.first};
    times_binomial(&p.above, &p.below, HALF, t);
    times_binomial(&p.above, &p.below, t, m);
    times_binomial(&p.above, &p.below, HALF - t, z);
    times_power(&p.below, 8, z); /* 2^(m - z) = 2^ZEROS / 8^z */
    return p;
}

/* Up to a constant, the sum over the weight l of the fixed positions of
 * C(V_FIXED, l) odds^l C(V_FREE, t - l) 2^(t - l). */
static fraction proposed_t(unsigned t) {
    const unsigned bias = law_of_v.bias, first = excess(t, V_FREE);
    fraction q = {REAL_ONE, REAL_ONE};
    for (unsigned l = LESSER(t, V_FIXED); l > first; l--) {
        scale_by(&q.above, (V_FIXED - l + 1) * (t - l + 1), bias);
        scale_by(&q.below, l * (V_FREE - t + l), 2 * (CERTAIN - bias));
        real_add(&q.above, &q.below);
    }
    times_binomial(&q.above, &q.below, V_FIXED, first);
    times_power(&q.above, bias, first);
    times_power(&q.below, CERTAIN - bias, first);
    times_binomial(&q.above, &q.below, V_FREE, t - first);
    times_power(&q.above, 2, t - first);
    return q;
}

/* For both marks, times one factor: the sum over j of C(HALF, j) odds^j G(z) / (the total of G),
 * where j of the free pairs are doubles. */
static void proposed_z(real sums[2], unsigned t, unsigned bias, const unsigned marks[2]) {
    const unsigned last = LESSER(law_of_v.last_j, LESSER(U_FREE, HALF - t));
    real below = REAL_ONE;
    sums[0] = sums[1] = REAL_ZERO;
    for (unsigned j = last + 1; j-- > excess(U_FREE, t);) {
        const unsigned singles = U_FREE - j, first_z = CEILING(excess(ZEROS, singles), 2);
        ways w = count_ways(singles, j, first_z, LESSER(j, ZEROS / 2), marks);
        scale_by(&below, j + 1, CERTAIN - bias);
        for (unsigned i = 0; i < 2; i++) {
            if (j < last)
                scale_by(&sums[i], HALF - j, bias);
            real_multiply(&sums[i], &w.total);
            real_multiply(&w.marked[i], &below);
            real_add(&sums[i], &w.marked[i]);
        }
        real_multiply(&below, &w.total);
    }
}

/* A number u is below floor(2^128 f) if (u + 1) / 2^128 <= f. */
static bool is_below(const uniform128 *drawn, fraction f) {
    const real step = real_from((uint32_t[]){1}, 1, -4), one = REAL_ONE;
    real bound = real_from(drawn->limbs, 4, -4);
    real_add(&bound, &step);
    if (real_at_most(&one, &bound))
        return false;
    real_multiply(&bound, &f.below);
    return real_at_most(&bound, &f.above);
}

static fraction quotient(fraction a, fraction b) {
    real_multiply(&a.above, &b.below);
    real_multiply(&a.below, &b.above);
    return a;
}

static fraction ratio_at(unsigned t) {
    return quotient(wanted_t(t), proposed_t(t));
}

bool accepts_t(unsigned t, const uniform128 *drawn) {
    PQRIG_ASSERT(law_of_v.first_t <= t && t <= law_of_v.last_t);
    return is_below(drawn, quotient(ratio_at(t), ratio_at(law_of_v.peak_t)));
}

bool accepts_z(unsigned t, unsigned z, const uniform128 *drawn) {
    const u_law *law = &laws_of_u[t - law_of_v.first_t];
    const unsigned marks[2] = {z, law->peak_z};
    const ways wanted = count_ways(t, HALF - t, law->first_z, law->last_z, marks);
    real proposed[2];
    proposed_z(proposed, t, law->bias, marks);
    return is_below(drawn, quotient((fraction){wanted.marked[0], proposed[0]},
                                    (fraction){wanted.marked[1], proposed[1]}));
}
