/* SPDX-License-Identifier: MIT */
/* c s1 and c s2 without a transform. The challenge is public, and is a sum of TAU powers of x,
 * since -1 is x^N. So a product is a sum of TAU windows on a table, in one byte a coefficient. */
#ifndef ML_DSA_SPARSE_H
#define ML_DSA_SPARSE_H

#include "poly.h"

/* s, -s, s: the N bytes from 2 N - e on are x^e s. */
typedef struct {
    _Alignas(32) int8_t at[3 * N];
} rotations;

typedef struct {
    uint16_t starts[TAU];
} windows;

/* Needs |s| <= ETA. */
void tabulate_rotations(rotations *table, const poly *s);

/* c must come from sample_in_ball. */
void find_windows(windows *found, const poly *c);

void add_sparse_product(poly *sum, const windows *c, const rotations *s);

#endif
