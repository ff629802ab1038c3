/* SPDX-License-Identifier: MIT */
/* Pseudorandom sampling (section 7.3), four polynomials at a time: those numbered from `first`. */
#ifndef ML_DSA_SAMPLE_H
#define ML_DSA_SAMPLE_H

#include <string.h>

#include "keccakf1600x4.h"
#include "poly.h"

#define WAYS              KECCAK_WAYS
#define IN_BATCHES(count) (((count) + WAYS - 1) / WAYS * WAYS)

/* ExpandA, numbered row by row: coefficients in [0, Q). rho is public. */
void expand_a(poly a_hat[WAYS], const uint8_t *rho, unsigned first);

/* ExpandS: s1 has the numbers below L, and s2 the next K. */
void expand_s(poly s[WAYS], const uint8_t *rho_prime, unsigned first);

/* ExpandMask: the number is kappa + r, so one attempt's masks follow on from the last's. */
void expand_mask(poly y[WAYS], const uint8_t *mask_seed, unsigned first);

/* Algorithm 29. c_tilde is public. */
void sample_in_ball(poly *c, const uint8_t c_tilde[C_TILDE_BYTES]);

/* Samples rows of L polynomials. What a batch has left over starts the next row, so that no way
 * of the permutation idles. */
typedef struct {
    poly row[L + WAYS], surplus[WAYS - 1];
    unsigned sampled, surplus_count;
} row_sampler;

static inline void start_rows(row_sampler *rows) {
    rows->sampled = rows->surplus_count = 0;
}

/* The caller may overwrite the row, and one polynomial behind it. */
static inline poly *next_row(row_sampler *rows, void expand(poly[WAYS], const uint8_t *, unsigned),
                             const uint8_t *seed) {
    unsigned count = rows->surplus_count;
    memcpy(rows->row, rows->surplus, count * sizeof(poly));
    for (; count < L; count += WAYS, rows->sampled += WAYS)
        expand(&rows->row[count], seed, rows->sampled);
    rows->surplus_count = count - L;
    memcpy(rows->surplus, &rows->row[L], rows->surplus_count * sizeof(poly));
    return rows->row;
}

#endif
