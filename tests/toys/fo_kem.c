/* A toy KEM with the Fujisaki-Okamoto transform, and no security. Its secret key is the seed of the
 * public key, and then the rejection secret. */
#include <string.h>

#include "api.h"
#include "fips202.h"
#include "randombytes.h"

#define SEED_BYTES 16
#define TAG_BYTES  (CRYPTO_CIPHERTEXTBYTES - SEED_BYTES)

static void encrypt(uint8_t *ct, const uint8_t *plain, const uint8_t *pk) {
    for (int i = 0; i < SEED_BYTES; i++) {
        ct[i] = plain[i] ^ pk[i] ^ pk[SEED_BYTES + i];
    }
    shake256(ct + SEED_BYTES, TAG_BYTES, plain, SEED_BYTES);
}

static void secret_of(uint8_t *ss, const uint8_t *seed, const uint8_t *ct) {
    uint8_t input[SEED_BYTES + CRYPTO_CIPHERTEXTBYTES];
    memcpy(input, seed, SEED_BYTES);
    memcpy(input + SEED_BYTES, ct, CRYPTO_CIPHERTEXTBYTES);
    shake256(ss, CRYPTO_BYTES, input, sizeof input);
}

int crypto_kem_keypair(uint8_t *pk, uint8_t *sk) {
    randombytes(sk, CRYPTO_SECRETKEYBYTES);
    shake256(pk, CRYPTO_PUBLICKEYBYTES, sk, SEED_BYTES);
    /* @keygen */
    return 0;
}

int crypto_kem_enc(uint8_t *ct, uint8_t *ss, const uint8_t *pk) {
    uint8_t plain[SEED_BYTES];
    randombytes(plain, sizeof plain);
    encrypt(ct, plain, pk);
    secret_of(ss, plain, ct);
    return 0;
}

int crypto_kem_dec(uint8_t *ss, const uint8_t *ct, const uint8_t *sk) {
    uint8_t pk[CRYPTO_PUBLICKEYBYTES], plain[SEED_BYTES], again[CRYPTO_CIPHERTEXTBYTES];
    shake256(pk, sizeof pk, sk, SEED_BYTES);
    for (int i = 0; i < SEED_BYTES; i++) {
        plain[i] = ct[i] ^ pk[i] ^ pk[SEED_BYTES + i];
    }
    encrypt(again, plain, pk);
    uint8_t mask = memcmp(again, ct, sizeof again) ? 0xff : 0;
    /* @compared */
    for (int i = 0; i < SEED_BYTES; i++) {
        plain[i] ^= mask & (plain[i] ^ sk[SEED_BYTES + i]);
    }
    secret_of(ss, plain, ct);
    /* @decapsulated */
    return 0;
}
