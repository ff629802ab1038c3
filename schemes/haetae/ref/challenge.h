/* SPDX-License-Identifier: MIT */
/* The commitment w, modulo 2Q, and the challenge c that its hash gives. */
#ifndef HAETAE_CHALLENGE_H
#define HAETAE_CHALLENGE_H

#include "fips202.h"
#include "poly.h"
#include "pqrig_bounds.h"
#include "reduce.h"

/* Turns v into the w in [0, 2Q) that is 2v modulo Q. Modulo 2, its first polynomial is `parity`
 * and the others are zero. In: |v| < 2^21. */
void lift(poly v[K], const poly *parity);

/* In: w in [0, 2Q). Out: in [0, HIGH_MODULUS). */
static inline int32_t high_part(int32_t w) {
    PQRIG_ASSERT_RANGE(&w, 1, 0, 2 * Q - 1);
    return wrap_down(round_shift(w, ALPHA_BITS), HIGH_MODULUS);
}

/* Starts the challenge's hash with all that does not depend on the message: the high parts of w,
 * and the low bits of `parity`. */
void hash_commitment(shake256incctx *hash, const poly w1[K], const poly *parity);

/* Ends the hash. The coefficients of c are 0 and 1, packed as in a signature. */
void draw_challenge(uint8_t c[CHALLENGE_BYTES], shake256incctx *hash, const uint8_t mu[MU_BYTES]);

#endif
