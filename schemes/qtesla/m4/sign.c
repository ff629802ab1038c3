/* SPDX-License-Identifier: MIT */
/* Signing: commit to a mask y, answer the challenge c with z = y + s c, and try again until the
 * answer both hides s and will verify. */
#include <string.h>

#include "api.h"
#include "crypto_declassify.h"
#include "pack.h"
#include "randombytes.h"
#include "sample.h"
#include "xof.h"

/* Turns y into z and v into w. Returns 1 if the attempt is accepted, else 0. */
static int respond(poly *y, poly v[K], const challenge *c, const int8_t *secrets) {
    poly_add_short_product(y, 1, secrets + SK_S, c);
    int rejected = z_is_rejected(y);
    /* Every s c is within L, so the chance of rejection is the same for all of them. */
    crypto_declassify(&rejected, sizeof rejected);

    for (unsigned i = 0; i < K && !rejected; i++) {
        poly_add_short_product(&v[i], -1, secrets + SK_E(i), c);
        rejected = w_is_rejected(&v[i]);
        /* w_i = a_i z - t_i c follows from public values and a z that is independent of s. */
        crypto_declassify(&rejected, sizeof rejected);
    }
    return !rejected;
}

OWN_FRAME static void gen_a(poly a_hat[K], const uint8_t seed[SEED_BYTES]) {
    a_stream stream;
    gen_a_start(&stream, seed);
    for (unsigned i = 0; i < K; i++)
        gen_a_read(a_hat[i].coeffs, N, &stream);
}

int crypto_sign_signature(uint8_t *sig, size_t *siglen, const uint8_t *m, size_t mlen,
                          const uint8_t *sk) {
    struct {
        uint8_t seed_y[SEED_BYTES], coins[SEED_BYTES], mu[DIGEST_BYTES];
    } input;
    uint8_t mask_seed[SEED_BYTES];
    *siglen = 0;
    if (randombytes(input.coins, SEED_BYTES) != 0)
        return -1;
    memcpy(input.seed_y, sk + SK_SEED_Y, SEED_BYTES);
    xof(input.mu, DIGEST_BYTES, m, mlen);
    xof(mask_seed, sizeof mask_seed, (const uint8_t *)&input, sizeof input);

    uint8_t seed_a[SEED_BYTES];
    poly a_hat[K];
    memcpy(seed_a, sk + SK_SEED_A, SEED_BYTES);
    crypto_declassify(seed_a, SEED_BYTES); /* part of the public key */
    gen_a(a_hat, seed_a);

    shake128incctx prepared;
    prepare_challenges(&prepared);

    for (unsigned nonce = 1; nonce <= MAX_ATTEMPTS; nonce++) {
        poly y, v[K];
        uint8_t c_hash[C_HASH_BYTES];
        challenge c;
        sample_y(&y, mask_seed, nonce);
        commit(c_hash, v, a_hat, &y, input.mu, sk + SK_G);
        /* A hash of a fresh commitment, which depends on neither s nor e. */
        crypto_declassify(c_hash, sizeof c_hash);
        encode_challenge(&c, c_hash, &prepared);

        if (respond(&y, v, &c, (const int8_t *)sk)) {
            pack_z(sig, &y);
            crypto_declassify(sig, SIG_C_HASH); /* an accepted z is the signature */
            memcpy(sig + SIG_C_HASH, c_hash, sizeof c_hash);
            *siglen = CRYPTO_BYTES;
            return 0;
        }
    }
    return -1;
}
