/* SPDX-License-Identifier: MIT */
/* The NTRU equation f G - g F = 1, by the method of Pornin and Prest.
 *
 * The field norm halves the degree. LOG_N of them take (f, g) down to two integers, for which
 * Bezout's identity is a solution. On the way back up, a solution is lifted to twice the degree and
 * then shortened by multiples of that depth's (f, g).
 *
 *   solve.c         down and up, and the checks     solve_bottom.c  the two integers
 *   solve_reduce.c  shortening                      solve_top.c     depths 0 and 1, by NTT
 *
 * The precision and the schedule are those that made the published keys. They give up on some
 * equations that have a solution, and any change would give up on others.
 *
 * Every function here that returns bool returns false to give up. That is public at once: a
 * candidate that fails is thrown away, and the one that is kept has passed everything. */
#ifndef HAWK_SOLVE_H
#define HAWK_SOLVE_H

#include <stdbool.h>

#include "bigpoly.h"
#include "binary.h"

/* The schedule counts in limbs of this many bits, whatever a digit is. */
#define LIMB_BITS 31

#define ROUND_BITS (LOG_N == 8 ? 20 : LOG_N == 9 ? 15 : 12) /* that a round takes off (F, G) */

/* The published solver holds L limbs as residues modulo L primes, and so gives up on anything past
 * their product. `range` is the first 62 bits of that product. */
typedef struct {
    uint32_t limbs;
    uint64_t range;
} capacity;

typedef struct {
    capacity small;  /* of f and g, and of F and G once shortened */
    capacity large;  /* of F and G as lifted */
    uint32_t window; /* the top limbs of f and g, from which quotients are estimated */
} level;

extern const level levels[LOG_N + 1];

/* Needs odd coefficient sums in f and g. Also gives up unless |F|, |G| <= 127. */
bool solve_ntru(small_pair *FG, const small_pair *fg, const int16_t q00[N / 2]);

/* Replaces the odd integers (f, g) by (F, G), with 0 <= G < g. Needs two bits to spare in each. */
bool solve_bottom(bigpoly pair[2]);

/* Shortens (F, G) at a depth of 1 or more, from large to small. */
bool shorten(bigpoly FG[2], const bigpoly fg[2], unsigned depth);

/* The norms of depth 1. Their coefficients are at most 2^16 in size, so one row holds them. */
bool first_norms(bigpoly deeper[2], const small_pair *fg);

/* As bigpoly_multiply, for those norms. */
void multiply_first_norm(bigpoly *out, const int32_t k[N / 2], const bigpoly *a);

/* Lifts the solution of depth 1, shortens it, and checks it. */
bool solve_top(small_pair *FG, const bigpoly deeper[2], const small_pair *fg,
               const int16_t q00[N / 2]);

#endif
