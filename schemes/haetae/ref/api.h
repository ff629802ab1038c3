/* SPDX-License-Identifier: MIT */
/* HAETAE-120, -180 and -260: Cheon, Choe, Devevey, Gueneysu, Hong, Krausz, Land, Moeller, Shin,
 * Stehle and Yi, "HAETAE: Shorter Lattice-Based Fiat-Shamir Signatures" (TCHES 2024). Where the
 * paper and the authors' code of that date differ, this code follows theirs. Choose the set with
 * -DHAETAE_SET=120, 180 or 260.
 *
 * Every function returns 0 on success and -1 on failure. Byte buffers need no alignment. No branch
 * or address depends on a secret, save through the values given to crypto_declassify. Secrets are
 * not wiped from the stack. */
#ifndef HAETAE_API_H
#define HAETAE_API_H

#include <stddef.h>
#include <stdint.h>

#if HAETAE_SET == 120
#define CRYPTO_ALGNAME            "HAETAE2"
#define CRYPTO_PUBLICKEYBYTES     992
#define CRYPTO_SECRETKEYBYTES     1408
#define CRYPTO_BYTES              1474
#define HAETAE_POINT_BYTES        6144
#define HAETAE_MATRIX_BYTES       4096
#define HAETAE_KEYED_SAMPLE_BYTES 8404
#elif HAETAE_SET == 180
#define CRYPTO_ALGNAME            "HAETAE3"
#define CRYPTO_PUBLICKEYBYTES     1472
#define CRYPTO_SECRETKEYBYTES     2112
#define CRYPTO_BYTES              2349
#define HAETAE_POINT_BYTES        9216
#define HAETAE_MATRIX_BYTES       9216
#define HAETAE_KEYED_SAMPLE_BYTES 12500
#elif HAETAE_SET == 260
#define CRYPTO_ALGNAME            "HAETAE5"
#define CRYPTO_PUBLICKEYBYTES     2080
#define CRYPTO_SECRETKEYBYTES     2752
#define CRYPTO_BYTES              2948
#define HAETAE_POINT_BYTES        11264
#define HAETAE_MATRIX_BYTES       14336
#define HAETAE_KEYED_SAMPLE_BYTES 15572
#else
#error "define HAETAE_SET as 120, 180 or 260"
#endif
#define HAETAE_SAMPLE_BYTES (4 + HAETAE_POINT_BYTES)

int crypto_sign_keypair(uint8_t *pk, uint8_t *sk);

/* Detached signatures, of exactly CRYPTO_BYTES bytes. Signing is deterministic, and fails only
 * with a damaged key. */
int crypto_sign_signature(uint8_t *sig, size_t *siglen, const uint8_t *m, size_t mlen,
                          const uint8_t *sk);
int crypto_sign_verify(const uint8_t *sig, size_t siglen, const uint8_t *m, size_t mlen,
                       const uint8_t *pk);

/* Signed messages: the signature, then the message. m and sm may overlap. */
int crypto_sign(uint8_t *sm, size_t *smlen, const uint8_t *m, size_t mlen, const uint8_t *sk);
int crypto_sign_open(uint8_t *m, size_t *mlen, const uint8_t *sm, size_t smlen, const uint8_t *pk);

/* Randomised signing in two parts (section 4.4 of the paper).
 *
 * The offline part fills a pool with `count` samples. The online part writes a detached signature.
 * Each of its attempts, five or six on average, takes the last sample of the pool, erases it and
 * lowers *count; once the pool is empty, it makes its own. A sample that was erased is passed over.
 *
 * Samples are as secret as the key, and using one twice reveals the key: never copy a pool. Only
 * the implementation that made a pool can read it. */
int haetae_sign_offline(uint8_t *pool, size_t count); /* HAETAE_SAMPLE_BYTES each */
int haetae_sign_online(uint8_t *sig, const uint8_t *m, size_t mlen, const uint8_t *sk,
                       uint8_t *pool, size_t *count);

/* The same for a designated key, with HAETAE_KEYED_SAMPLE_BYTES a sample. With any other key the
 * signature does not verify. */
int haetae_sign_offline_keyed(uint8_t *pool, size_t count, const uint8_t *pk);
int haetae_sign_online_keyed(uint8_t *sig, const uint8_t *m, size_t mlen, const uint8_t *sk,
                             uint8_t *pool, size_t *count);

/* The size of pool that is benchmarked. 32 samples serve all but 0.3% of attempts, but an STM32F4
 * has room for only a few. */
#ifdef STM32F4
#define HAETAE_POOL_SAMPLES 3
#else
#define HAETAE_POOL_SAMPLES 32
#endif

/* Parts of the scheme, to be timed alone. A polynomial is 256 of int32_t, aligned to 32 bytes. */
int haetae_random_poly(void *f);
int haetae_ntt(void *f);
int haetae_inverse_ntt(void *f);
int haetae_hyperball(void *point, const uint8_t seed[64]); /* aligned as a polynomial is */
int haetae_unpack_matrix(void *matrix, const uint8_t *pk); /* likewise */

/* These two work on a batch, as one value takes too little time to measure. */
#define HAETAE_BATCH 256
int haetae_table_sampler(uint16_t x[HAETAE_BATCH], const uint16_t g[HAETAE_BATCH]);
int haetae_exp(uint64_t p[HAETAE_BATCH], const uint64_t e[HAETAE_BATCH]); /* of e modulo 2^47 */

#endif
