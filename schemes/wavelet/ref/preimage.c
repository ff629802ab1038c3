/* SPDX-License-Identifier: MIT */
/* Wave's decoder: first the V part, then the U part, which is chosen to make most pairs nonzero. */
#include "preimage.h"

#include <string.h>

#include "laws.h"
#include "pqrig_bounds.h"
#include "solver.h"

typedef trits half[ROOM(HALF)];

static bool bernoulli(stream *coins, unsigned bias) {
    return draw_number(coins, 2) < bias;
}

static uniform128 draw_uniform128(stream *coins) {
    uniform128 drawn;
    for (size_t i = 0; i < 4; i++)
        drawn.limbs[i] = (uint32_t)draw_number(coins, 4);
    return drawn;
}

/* Marks a uniform sample of the positions where v is zero, or of those where it is not. */
static void mark_some(half marks, size_t wanted, const half v, bool nonzero, stream *coins) {
    uint16_t positions[HALF];
    size_t count = 0;
    for (size_t i = 0; i < HALF; i++)
        if ((trit_at(v, i) != 0) == nonzero)
            positions[count++] = (uint16_t)i;
    draw_sample(positions, count, wanted, coins);
    for (size_t i = 0; i < wanted; i++)
        put_trit(marks, positions[i], 1);
}

/* Frees `on` positions where v is nonzero and `off` where it is zero, until they have full rank. */
static bool draw_free(solver *s, half free, const trits *right, size_t checks, const half v,
                      size_t on, size_t off, stream *coins) {
    solvability outcome;
    do {
        memset(free, 0, sizeof(half));
        mark_some(free, on, v, true, coins);
        mark_some(free, off, v, false, coins);
        outcome = solver_start(s, right, checks, free);
    } while (outcome == RANK_TOO_LOW);
    return outcome == SOLVABLE;
}

/* Makes x uniform among the words that have y's syndrome, and are x where they are not free. */
static void complete(half x, const solver *s, const half free, const half y, stream *coins) {
    half uniform;
    draw_trits(uniform, coins, HALF);
    for (size_t i = 0; i < WORDS(HALF); i++)
        x[i] = add(x[i], masked(uniform[i], free[i].lo));
    solve(s, x, y);
}

static bool draw_v(half e_v, const half y_v, const trapdoor *key, stream *coins) {
    for (;;) {
        const half nothing = {0};
        half free, nonzero = {0};
        solver s;
        if (!draw_free(&s, free, key->r_v, V_CHECKS, nothing, 0, V_FREE, coins))
            return false;
        for (size_t i = 0; i < HALF; i++)
            put_trit(nonzero, i, bernoulli(coins, law_of_v.bias));
        draw_signs(e_v, coins, HALF);
        for (size_t i = 0; i < WORDS(HALF); i++)
            e_v[i] = multiply(e_v[i], nonzero[i]);
        complete(e_v, &s, free, y_v, coins);
        solver_end(&s);

        const unsigned t = (unsigned)weight_of(e_v, WORDS(HALF));
        const uniform128 drawn = draw_uniform128(coins);
        if (law_of_v.first_t <= t && t <= law_of_v.last_t && accepts_t(t, &drawn))
            return true;
    }
}

/* How many of the free positions are to be where the V part, of weight t, is zero. */
static unsigned draw_j(unsigned t, unsigned bias, stream *coins) {
    for (;;) {
        unsigned j = 0;
        for (size_t i = 0; i < HALF; i++)
            j += bernoulli(coins, bias);
        if (j + t >= U_FREE && j <= U_FREE && j + t <= HALF)
            return j;
    }
}

/* A U part with which no position of the word is zero. Where v is not, (a b + c d) v is the only
 * such value; elsewhere both signs are. */
static void propose_u(half e_u, const half e_v, const trapdoor *key, stream *coins) {
    draw_signs(e_u, coins, HALF);
    for (size_t i = 0; i < WORDS(HALF); i++) {
        const trits factor = add(multiply(key->a[i], key->b[i]), multiply(key->c[i], key->d[i]));
        e_u[i] = merged(multiply(factor, e_v[i]), masked(e_u[i], ~e_v[i].lo));
    }
}

/* Gives the two halves of the word, before its permutation. */
static bool draw_u(half left, half right, const half y_u, const half e_v, const trapdoor *key,
                   stream *coins) {
    const unsigned t = (unsigned)weight_of(e_v, WORDS(HALF));
    const u_law *law = &laws_of_u[t - law_of_v.first_t];
    for (;;) {
        const unsigned j = draw_j(t, law->bias, coins);
        half free, e_u;
        solver s;
        if (!draw_free(&s, free, key->r_u, U_CHECKS, e_v, U_FREE - j, j, coins))
            return false;
        do {
            propose_u(e_u, e_v, key, coins);
            complete(e_u, &s, free, y_u, coins);
            for (size_t i = 0; i < WORDS(HALF); i++) {
                left[i] = add(multiply(key->a[i], e_u[i]), multiply(key->b[i], e_v[i]));
                right[i] = add(multiply(key->c[i], e_u[i]), multiply(key->d[i], e_v[i]));
            }
        } while (weight_of(left, WORDS(HALF)) + weight_of(right, WORDS(HALF)) != WEIGHT);
        solver_end(&s);

        unsigned z = HALF;
        for (size_t i = 0; i < WORDS(HALF); i++)
            z -= (unsigned)__builtin_popcountll(left[i].lo | right[i].lo);
        const uniform128 drawn = draw_uniform128(coins);
        if (law->first_z <= z && z <= law->last_z && accepts_z(t, z, &drawn))
            return true;
    }
}

bool draw_preimage(trits e[WORDS(N)], const trits h[WORDS(R)], const trapdoor *key, stream *coins) {
    /* The public matrix is systematic, so (h, 0) has the syndrome. */
    half y[2] = {0}, y_u, y_v, e_v;
    for (size_t i = 0; i < R; i++)
        put_trit(y[key->order[i] / HALF], key->order[i] % HALF, trit_at(h, i));
    for (size_t i = 0; i < WORDS(HALF); i++) {
        y_u[i] = subtract(multiply(key->d[i], y[0][i]), multiply(key->b[i], y[1][i]));
        y_v[i] = subtract(multiply(key->a[i], y[1][i]), multiply(key->c[i], y[0][i]));
    }
    if (!draw_v(e_v, y_v, key, coins) || !draw_u(y[0], y[1], y_u, e_v, key, coins))
        return false;
    memset(e, 0, WORDS(N) * sizeof *e);
    for (size_t i = 0; i < N; i++)
        put_trit(e, i, trit_at(y[key->order[i] / HALF], key->order[i] % HALF));
    PQRIG_ASSERT(weight_of(e, WORDS(N)) == WEIGHT);
    return true;
}
