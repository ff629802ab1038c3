/* SPDX-License-Identifier: MIT */
/* The first and the last step of a signing attempt. */
#ifndef ML_DSA_ATTEMPT_H
#define ML_DSA_ATTEMPT_H

#include "hash.h"
#include "poly.h"

/* Algorithm 7, lines 12 and 13: w = A y, and its high bits. A is given row by row. */
void commit(commitment *input, poly w[K], const poly a_hat[K * L], const poly y[L]);

/* The standard's <<c s>>. The product may be s_hat. */
void times_challenge(poly *product, const poly *c_hat, const poly *s_hat);

/* Algorithm 7, lines 25 to 33, for a z and an r = w - c s2 that have passed their tests. Writes all
 * of the signature but c_tilde; false if the attempt is rejected after all, as 1 or 2 in 100 are.
 */
bool finish_signature(uint8_t sig[SIG_BYTES], const uint8_t sk[SK_BYTES], const poly *c_hat,
                      const poly z[L], const poly r[K]);

#endif
