/* SPDX-License-Identifier: MIT */
/* Wavelet: Banegas, Debris-Alazard, Nedeljković and Smith, "Wavelet: Code-based postquantum
 * signatures with fast verification on microcontrollers". Wave822, Wave1249 and Wave1644: the Wave
 * submission to NIST, 2023. Compressed verification: Banegas, Le Dévéhat and Smith, "Compressed
 * verification for post-quantum signatures with long-term public keys". set.h chooses the set.
 *
 * The public key describes a ternary code. A message hashes to a syndrome h, and its signature is a
 * word e = (u, s) with that syndrome and a very large weight. Only s is sent, since it determines
 * u. The secret is that the code is a permuted (U, U + V) code, in which such words can be found.
 *
 * KEY GENERATION AND SIGNING ARE NOT CONSTANT-TIME, and THE HASH OF THE 2023 SETS IS BIASED.
 *
 * Every function returns 0 on success and -1 on failure, after which its outputs must not be used.
 * Bytes need no alignment; `trits` and a `trapdoor` need their type's, or 4 on the Cortex-M4. Only
 * key generation, key expansion and signing use the heap. They wipe it, and their seeds and
 * streams, but not the vectors on their stack. */
#ifndef WAVE_API_H
#define WAVE_API_H

#include "trapdoor.h"
#include "trits.h"

#define CRYPTO_ALGNAME        SET_NAME
#define CRYPTO_PUBLICKEYBYTES PK_BYTES
#define CRYPTO_SECRETKEYBYTES SEED_BYTES
#define CRYPTO_BYTES          SIG_BYTES

int crypto_sign_keypair(uint8_t *pk, uint8_t *sk);

/* Detached signatures, of at most CRYPTO_BYTES bytes. Signing expands the secret key, and
 * verification checks every byte of the public key. */
int crypto_sign_signature(uint8_t *sig, size_t *siglen, const uint8_t *m, size_t mlen,
                          const uint8_t *sk);
int crypto_sign_verify(const uint8_t *sig, size_t siglen, const uint8_t *m, size_t mlen,
                       const uint8_t *pk);

/* Signed messages: the signature, then the message. m and sm may overlap. */
int crypto_sign(uint8_t *sm, size_t *smlen, const uint8_t *m, size_t mlen, const uint8_t *sk);
int crypto_sign_open(uint8_t *m, size_t *mlen, const uint8_t *sm, size_t smlen, const uint8_t *pk);

/* For many signatures with one key. */
#define WAVE_EXPANDED_KEY_BYTES sizeof(trapdoor)
int wave_expand_key(trapdoor *key, const uint8_t *sk);
int wave_sign_expanded(uint8_t *sig, size_t *siglen, const uint8_t *m, size_t mlen,
                       const trapdoor *key);

/* For many verifications with one key. Loading checks it. The working form is the K rows of M,
 * bitsliced, and is the same bytes on every processor. */
#define WAVE_LOADED_KEY_BYTES (K * WORDS(R) * sizeof(trits))
int wave_load_key(trits *loaded, const uint8_t *pk);
int wave_verify_loaded(const uint8_t *sig, size_t siglen, const uint8_t *m, size_t mlen,
                       const trits *loaded);

/* A long signature holds all of e. Anyone can make one from a valid signature. */
#define WAVE_LONG_BYTES LONG_SIG_BYTES
int wave_lengthen(uint8_t *out, size_t *outlen, const uint8_t *sig, size_t siglen, const uint8_t *m,
                  size_t mlen, const trits *loaded);

/* Verification as before Wavelet: of a long signature, with the systematic parity-check matrix.
 * That key has the size of a loaded one. */
int wave_classic_key(trits *classic, const trits *loaded);
int wave_verify_classic(const uint8_t *sig, size_t siglen, const uint8_t *m, size_t mlen,
                        const trits *classic);

/* Compressed verification, of long signatures. The verifier swaps the key's R equations for
 * `columns` secret combinations of them, so a forgery passes with probability 3^-columns. BOTH KEYS
 * ARE SECRET, and no branch or address depends on them. Each verifier must draw its own. vkeygen
 * reads and checks the public key in one pass, holding one row. */
#define WAVE_COLUMNS                         SECRET_COLUMNS /* enough for the set's level */
#define WAVE_MOST_COLUMNS                    256
#define WAVE_COMPRESSION_KEY_BYTES(columns)  (sizeof(trits) * WORDS(R) * (columns))
#define WAVE_VERIFICATION_KEY_BYTES(columns) (sizeof(trits) * WORDS(N) * (columns))
int wave_ckeygen(trits *ck, size_t columns);
int wave_ckeygen_from_seed(trits *ck, const uint8_t seed[SEED_BYTES], size_t columns);
int wave_vkeygen(trits *vk, const trits *ck, const uint8_t *pk, size_t columns);
int wave_cverify(const uint8_t *sig, size_t siglen, const uint8_t *m, size_t mlen, const trits *vk,
                 size_t columns);

/* The paper's two codes, on the vector s of a signature. Compression fails only on a vector with
 * more zeros than a signature can have. */
#define WAVE_VECTOR_BYTES (WORDS(K) * sizeof(trits))
#define WAVE_2TMR_BYTES   MOST_2TMR_BYTES(K)
#define WAVE_3TMR_BYTES   MOST_3TMR_BYTES(K)
int wave_signature_vector(trits *s, const uint8_t *sig, size_t siglen);
int wave_compress_2tmr(uint8_t *code, size_t *length, const trits *s);
int wave_compress_3tmr(uint8_t *code, size_t *length, const trits *s);
int wave_decompress_2tmr(trits *s, const uint8_t *code, size_t length);
int wave_decompress_3tmr(trits *s, const uint8_t *code, size_t length);

#endif
