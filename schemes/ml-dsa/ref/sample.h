/* SPDX-License-Identifier: MIT */
/* Pseudorandom sampling (section 7.3), a polynomial at a time. */
#ifndef ML_DSA_SAMPLE_H
#define ML_DSA_SAMPLE_H

#include "poly.h"

/* Entry (row, column) of ExpandA, algorithm 32: coefficients in [0, Q). rho is public. */
void expand_a(poly *a_hat, const uint8_t rho[SEED_BYTES], unsigned row, unsigned column);

/* Of ExpandS, algorithm 33: s1 has the indices below L, and s2 the next K. */
void expand_s(poly *s, const uint8_t rho_prime[DIGEST_BYTES], unsigned index);

/* Of ExpandMask, algorithm 34: the index is kappa + r. */
void expand_mask(poly *y, const uint8_t mask_seed[DIGEST_BYTES], unsigned index);

/* Algorithm 29. c_tilde is public. */
void sample_in_ball(poly *c, const uint8_t c_tilde[C_TILDE_BYTES]);

#endif
