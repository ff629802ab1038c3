/* SPDX-License-Identifier: MIT */
/* Signatures as bytes. Each (c, z1, h) has at most one encoding. */
#ifndef HAETAE_ENCODING_H
#define HAETAE_ENCODING_H

#include "poly.h"

/* Returns 1, or else 0 if the values are too unlikely to fit. Overwrites z1 and h.
 * In: h in [0, HIGH_MODULUS). */
int encode_signature(uint8_t *sig, const uint8_t c[CHALLENGE_BYTES], poly z1[L], poly h[K]);

/* Returns 1, or else 0 if this is no encoding. c is the signature's first bytes.
 * Out: |z1| <= 256 CUT_Z + 128, and h in [0, HIGH_MODULUS). */
int decode_signature(poly z1[L], poly h[K], const uint8_t *sig);

#endif
