/* SPDX-License-Identifier: MIT */
/* A signature is a salt and a coded vector: s, of K trits, or in a long one all N of e = (u, s).
 * Wavelet puts the salt first, and the 2023 sets put it last. */
#ifndef WAVE_SIGNATURE_H
#define WAVE_SIGNATURE_H

#include "trits.h"

/* Returns the length, or 0 if `capacity` is too little. */
size_t write_signature(uint8_t *out, size_t capacity, const uint8_t salt[SALT_BYTES],
                       const trits *v, size_t count);

/* Reads the signature that starts these bytes into ROOM(count) words, and points to its salt.
 * Returns its length, or 0 if it is malformed. */
size_t read_signature(trits *v, size_t count, const uint8_t **salt, const uint8_t *in,
                      size_t length);

/* Reads a signature that must be all of these bytes, and hashes the message with its salt. */
bool read_detached(trits *v, size_t count, trits h[ROOM(R)], const uint8_t *sig, size_t siglen,
                   const uint8_t *m, size_t mlen);

#endif
