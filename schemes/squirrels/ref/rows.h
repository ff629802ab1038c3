/* SPDX-License-Identifier: MIT */
/* Vectors of N doubles against rows of the secret key. Key generation and signing spend their time
 * here. Sums are formed in one fixed order, and are exact on integers that stay below 2^53. */
#ifndef SQUIRRELS_ROWS_H
#define SQUIRRELS_ROWS_H

#include "params.h"
#include "words.h"

typedef struct {
    integer basis[N][N];
    real orthogonal[N][N]; /* its Gram-Schmidt vectors, not normalised */
} secret_key;

_Static_assert(sizeof(secret_key) == SK_BYTES, "the layout of sk");

typedef struct {
    double first, second;
} dot_pair;

double dot(const real row[N], const real x[N]);

/* <row, x> and <row, y>, in one pass. */
dot_pair dots(const real row[N], const real x[N], const real y[N]);
dot_pair integer_dots(const integer row[N], const real x[N], const real y[N]);

/* x += factor row */
void add_multiple(real x[N], double factor, const real row[N]);
void add_integer_multiple(real x[N], double factor, const integer row[N]);

#endif
