/* SPDX-License-Identifier: MIT */
/* The expanded secret key. */
#ifndef WAVE_TRAPDOOR_H
#define WAVE_TRAPDOOR_H

#include "trits.h"

/* The codes U and V have the parity-check matrices (I | R_U) and (I | R_V). A word of the public
 * code is (a u + b v, c u + d v), permuted, where products are by position and a d - b c = 1. */
typedef struct {
    trits r_u[K_U * WORDS(U_CHECKS)]; /* by columns */
    trits r_v[K_V * WORDS(V_CHECKS)];
    trits a[ROOM(HALF)], b[ROOM(HALF)], c[ROOM(HALF)], d[ROOM(HALF)];
    uint16_t order[N]; /* public position i is secret position order[i] */
} trapdoor;

#endif
