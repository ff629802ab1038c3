/* SPDX-License-Identifier: MIT */
/* qTESLA-p-I and qTESLA-p-III: Alkim, Barreto, Bindel, Kraemer, Longa and Ricardini, "The
 * Lattice-Based Digital Signature Scheme qTESLA". Where the paper and the authors' known-answer
 * files differ, this code follows the files. Choose the set with -DQTESLA_SET=1 or 3.
 *
 * Every function returns 0 on success and -1 on failure. Buffers need no alignment. No branch or
 * address depends on a secret, save through the values given to crypto_declassify. Secrets are not
 * wiped from the stack. */
#ifndef QTESLA_API_H
#define QTESLA_API_H

#include <stddef.h>
#include <stdint.h>

#if QTESLA_SET == 1
#define CRYPTO_ALGNAME        "qTesla-p-I"
#define CRYPTO_PUBLICKEYBYTES 14880
#define CRYPTO_SECRETKEYBYTES 5224
#define CRYPTO_BYTES          2592
#define QTESLA_POLY_BYTES     4096
#elif QTESLA_SET == 3
#define CRYPTO_ALGNAME        "qTesla-p-III"
#define CRYPTO_PUBLICKEYBYTES 38432
#define CRYPTO_SECRETKEYBYTES 12392
#define CRYPTO_BYTES          5664
#define QTESLA_POLY_BYTES     8192
#else
#error "define QTESLA_SET as 1 or 3"
#endif

int crypto_sign_keypair(uint8_t *pk, uint8_t *sk);

/* Detached signatures, of exactly CRYPTO_BYTES bytes. */
int crypto_sign_signature(uint8_t *sig, size_t *siglen, const uint8_t *m, size_t mlen,
                          const uint8_t *sk);
int crypto_sign_verify(const uint8_t *sig, size_t siglen, const uint8_t *m, size_t mlen,
                       const uint8_t *pk);

/* Signed messages: the signature, then the message. m and sm may overlap. */
int crypto_sign(uint8_t *sm, size_t *smlen, const uint8_t *m, size_t mlen, const uint8_t *sk);
int crypto_sign_open(uint8_t *m, size_t *mlen, const uint8_t *sm, size_t smlen, const uint8_t *pk);

/* One product, to be timed alone: of a transformed factor and a plain one, as in a y. Buffers are
 * aligned to 32 bytes. */
int qtesla_random_factors(void *factors);
int qtesla_poly_mul(void *product, const void *factors);

#endif
