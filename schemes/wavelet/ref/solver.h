/* SPDX-License-Identifier: MIT */
/* Changing a word at some free positions, so that it has a given syndrome under (I | right).
 *
 * A free position of the identity part settles its own equation. That leaves a system of about half
 * the side, in the free columns of `right`, and only that is eliminated. */
#ifndef WAVE_SOLVER_H
#define WAVE_SOLVER_H

#include "matrix.h"

typedef struct {
    const trits *right; /* HALF - checks columns */
    size_t checks;
    uint16_t equations[HALF]; /* those that are left */
    uint16_t pivots[HALF];    /* as many columns of `right` */
    matrix reduced;           /* the system, and from word `inverse` on, what reduced it */
    size_t inverse;
} solver;

typedef enum { SOLVABLE, RANK_TOO_LOW, NO_MEMORY } solvability;

/* The free positions are those where `free` is nonzero. After SOLVABLE, call solver_end. */
solvability solver_start(solver *s, const trits *right, size_t checks, const trits *free);

/* Gives x the syndrome of y. If x was uniform at the free positions, it is then uniform among the
 * words that have that syndrome and agree with it elsewhere. */
void solve(const solver *s, trits x[WORDS(HALF)], const trits y[WORDS(HALF)]);

void solver_end(solver *s);

#endif
