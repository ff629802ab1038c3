/* SPDX-License-Identifier: MIT */
#include "solver.h"

#include <string.h>

#include "pqrig_wipe.h"
#include "products.h"

/* The equations that are left, in these columns, beside an identity matrix. */
static matrix system_of(const solver *s, size_t equations, const uint16_t *columns, size_t count) {
    const size_t words = WORDS(s->checks);
    matrix chosen = zero_matrix(count, s->checks);
    for (size_t i = 0; chosen.words && i < count; i++)
        memcpy(row_of(chosen, i), s->right + columns[i] * words, words * sizeof(trits));
    chosen = transposed(chosen);
    if (!chosen.words)
        return chosen;
    const matrix system = zero_matrix(equations, 64 * s->inverse + equations);
    for (size_t i = 0; system.words && i < equations; i++) {
        memcpy(row_of(system, i), row_of(chosen, s->equations[i]), s->inverse * sizeof(trits));
        put_trit(row_of(system, i) + s->inverse, i, 1);
    }
    discard(chosen);
    return system;
}

solvability solver_start(solver *s, const trits *right, size_t checks, const trits *free) {
    uint16_t columns[HALF];
    size_t equations = 0, count = 0;
    for (size_t i = 0; i < HALF; i++) {
        if (i < checks && !trit_at(free, i))
            s->equations[equations++] = (uint16_t)i;
        if (i >= checks && trit_at(free, i))
            columns[count++] = (uint16_t)(i - checks);
    }
    s->right = right;
    s->checks = checks;
    s->inverse = WORDS(count);
    s->reduced = system_of(s, equations, columns, count);
    const int rank =
        s->reduced.words ? eliminate(s->reduced, s->inverse, FULLY_REDUCED, s->pivots) : -1;
    if (rank != (int)equations) {
        solver_end(s);
        return rank < 0 ? NO_MEMORY : RANK_TOO_LOW;
    }
    for (size_t i = 0; i < equations; i++)
        s->pivots[i] = columns[s->pivots[i]];
    return SOLVABLE;
}

void solve(const solver *s, trits x[WORDS(HALF)], const trits y[WORDS(HALF)]) {
    const size_t checks = s->checks, equations = s->reduced.rows;
    trits gap[WORDS(HALF)], gap_right[ROOM(HALF)], syndrome[ROOM(HALF)];
    for (size_t i = 0; i < WORDS(HALF); i++)
        gap[i] = subtract(y[i], x[i]);
    copy_range(syndrome, gap, 0, checks);
    copy_range(gap_right, gap, checks, HALF);
    add_rows(syndrome, gap_right, s->right, HALF - checks, WORDS(checks));

    /* The pivots cancel the syndrome in the equations that are left. */
    trits targets[WORDS(HALF)] = {0}, correction[WORDS(HALF)] = {0}, negated[WORDS(HALF)];
    uint8_t values[HALF];
    for (size_t i = 0; i < equations; i++)
        put_trit(targets, i, trit_at(syndrome, s->equations[i]));
    dot_rows(values, targets, s->reduced.words + s->inverse, equations, WORDS(equations),
             s->reduced.stride);
    for (size_t i = 0; i < equations; i++)
        put_trit(correction, s->pivots[i], values[i]);
    for (size_t i = 0; i < WORDS(HALF); i++)
        negated[i] = negate(correction[i]);
    add_rows(syndrome, negated, s->right, HALF - checks, WORDS(checks));

    /* The free positions of the identity part cancel the rest. */
    append_range(syndrome, checks, correction, 0, HALF - checks);
    for (size_t i = 0; i < WORDS(HALF); i++)
        x[i] = add(x[i], syndrome[i]);
}

void solver_end(solver *s) {
    discard(s->reduced);
    PQRIG_WIPE(*s);
}
