/* SPDX-License-Identifier: MIT */
/* Squirrels-I, -III and -V: Espitau, Niot, Sun and Tibouchi, "Squirrels", with the compressed
 * verification of Banegas, Le Devehat and Smith. Choose the set with -DSQUIRRELS_LEVEL=1, 3 or 5.
 *
 * The public key v defines the lattice of all c with c_1 v_1 + ... + c_(N-1) v_(N-1) = c_N modulo
 * Delta, and the secret key is a short basis of it. A message hashes to a vector h. Its signature
 * is a short s such that h - s is in the lattice.
 *
 * Every function returns 0 on success and -1 on failure. Buffers need no alignment. */
#ifndef SQUIRRELS_API_H
#define SQUIRRELS_API_H

#include <stddef.h>
#include <stdint.h>

#include "params.h"
#include "vkeygen.h"

#define CRYPTO_ALGNAME        SET_NAME
#define CRYPTO_PUBLICKEYBYTES PK_BYTES
#define CRYPTO_SECRETKEYBYTES SK_BYTES
#define CRYPTO_BYTES          SIG_BYTES

/* These two are NOT CONSTANT-TIME, and leave parts of their secrets on the stack. The first fails
 * only if the heap has no room; the second only if sk is no secret key. m and sm may overlap. */
int crypto_sign_keypair(uint8_t *pk, uint8_t *sk);
int crypto_sign(uint8_t *sm, size_t *smlen, const uint8_t *m, size_t mlen, const uint8_t *sk);

/* CRYPTO_BYTES binds only the signer: as in the authors' code, a longer signature may be valid. */
int crypto_sign_open(uint8_t *m, size_t *mlen, const uint8_t *sm, size_t smlen, const uint8_t *pk);

/* Compressed verification. A verifier draws a compression key ck, and with it turns pk into a
 * verification key vk, which then serves in place of pk.
 *
 * BOTH ARE SECRET: whoever learns either can forge for this verifier. No branch or address depends
 * on them, save through the values given to crypto_declassify. Arrays that held secrets are wiped;
 * registers and their spills are not. */
int squirrels_ckeygen(uint8_t ck[CK_BYTES]);
/* Fails unless ck is distinct primes of 31 bits, none of which divides Delta. */
int squirrels_vkeygen(uint8_t vk[VK_BYTES], const uint8_t ck[CK_BYTES], const uint8_t *pk);
int squirrels_cverify(uint8_t *m, size_t *mlen, const uint8_t *sm, size_t smlen,
                      const uint8_t vk[VK_BYTES]);

/* squirrels_vkeygen for a public key that is never whole in memory. Give its bytes in order, in
 * pieces that are multiples of 4 bytes; any other piece, or one past the end, is refused and
 * changes nothing. finish wipes the state, and fails unless the key was complete. vk is the work
 * area: it stays in place throughout, and no verifier accepts it until finish has succeeded. */
int squirrels_vkeygen_start(vkeygen_state *state, uint8_t vk[VK_BYTES], const uint8_t ck[CK_BYTES]);
int squirrels_vkeygen_absorb(vkeygen_state *state, const uint8_t *piece, size_t length);
int squirrels_vkeygen_finish(vkeygen_state *state);

#endif
