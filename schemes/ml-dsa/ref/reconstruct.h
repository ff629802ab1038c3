/* SPDX-License-Identifier: MIT */
/* The verifier's arithmetic. Line 9 of algorithm 8, A z - c t1 2^D, is taken as one product: of the
 * matrix (A | t1 2^D) and the vector (z, -c). Everything here is public. */
#ifndef ML_DSA_RECONSTRUCT_H
#define ML_DSA_RECONSTRUCT_H

#include "hint.h"
#include "poly.h"

typedef struct {
    poly vector_hat[L + 1];
    hint h[K];
} decoded_signature;

/* False if h is malformed or z is too large. */
bool decode_signature(decoded_signature *decoded, const uint8_t sig[SIG_BYTES]);

/* Polynomial i of w1Encode(w1'), from row i of A and one more polynomial's room. Overwrites row. */
void reconstruct_w1(uint8_t out[ENCODED(W1_BITS)], poly row[L + 1], unsigned i,
                    const uint8_t pk[PK_BYTES], const decoded_signature *decoded);

#endif
