/* SPDX-License-Identifier: MIT */
/* HAWK-256, HAWK-512 and HAWK-1024: Bos, Bronchain, Ducas, Fehr, Huang, Pornin, Postlethwaite,
 * Prest, Pulles and van Woerden, "HAWK". Choose the set with -DHAWK_SET=256, 512 or 1024.
 *
 * HAWK IS BROKEN AND WITHDRAWN. This code is here to be measured, not to protect anything.
 *
 * The secret is a basis B with columns (f, g) and (F, G) and determinant 1, and the public key is
 * its Gram matrix Q. A message hashes to a class h modulo 2. The signer draws a short x = B h
 * modulo 2, and gives half of w = x / B. The verifier rebuilds the other half, and checks that
 * w* Q w, which is the squared length of x, is small.
 *
 * Every function returns 0 on success and -1 on failure. Buffers need no alignment. No branch or
 * address depends on a secret, save through the values given to crypto_declassify. Arrays that held
 * secrets are wiped; registers, their spills and the hash library's own frames are not. */
#ifndef HAWK_API_H
#define HAWK_API_H

#include <stddef.h>
#include <stdint.h>

#include "ntt.h"
#include "params.h"

#define CRYPTO_ALGNAME        SET_NAME
#define CRYPTO_PUBLICKEYBYTES PK_BYTES
#define CRYPTO_SECRETKEYBYTES SK_BYTES
#define CRYPTO_BYTES          SIG_BYTES

int crypto_sign_keypair(uint8_t *pk, uint8_t *sk);

/* Detached signatures, of exactly CRYPTO_BYTES bytes. */
int crypto_sign_signature(uint8_t *sig, size_t *siglen, const uint8_t *m, size_t mlen,
                          const uint8_t *sk);
int crypto_sign_verify(const uint8_t *sig, size_t siglen, const uint8_t *m, size_t mlen,
                       const uint8_t *pk);

/* Signed messages: the message, then the signature. m and sm may overlap. */
int crypto_sign(uint8_t *sm, size_t *smlen, const uint8_t *m, size_t mlen, const uint8_t *sk);
int crypto_sign_open(uint8_t *m, size_t *mlen, const uint8_t *sm, size_t smlen, const uint8_t *pk);

/* The signer's transforms, to be timed on their own: from N signed bytes to a spectrum, whose
 * format is the implementation's, and back. The second may overwrite the spectrum. On the
 * Cortex-M4 a spectrum must be aligned to 4 bytes. */
#define SPECTRUM_BYTES (N * sizeof(ntt_word))
int timed_ntt(void *spectrum, const int8_t *polynomial);
int timed_inverse_ntt(int8_t *polynomial, void *spectrum);

#endif
