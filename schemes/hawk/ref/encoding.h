/* SPDX-License-Identifier: MIT */
/* Public keys and signatures as bytes. Each has exactly one encoding: the decoders refuse any
 * padding bit that is set. All return whether they succeeded, and take only public values. */
#ifndef HAWK_ENCODING_H
#define HAWK_ENCODING_H

#include <stdbool.h>
#include <stdint.h>

#include "params.h"

/* The first row of the Gram matrix. q00 is its own adjoint, so half of it is kept: q00[N/2] = 0
 * and q00[N - i] = -q00[i]. Coefficients are in [-2^Q00_BITS, 2^Q00_BITS) and likewise for q01, but
 * 0 <= q00[0] < 2^15. */
typedef struct {
    int16_t q00[N / 2], q01[N];
} public_key;

/* Leaves `key` as it found it. */
bool encode_public_key(uint8_t pk[PK_BYTES], public_key *key);
bool decode_public_key(public_key *key, const uint8_t pk[PK_BYTES]);

/* The salt, then s1, whose coefficients are in [-2^S1_BITS, 2^S1_BITS). */
bool encode_signature(uint8_t sig[SIG_BYTES], const uint8_t salt[SALT_BYTES], const int16_t s1[N]);
bool decode_signature(int16_t s1[N], const uint8_t sig[SIG_BYTES]);

#endif
