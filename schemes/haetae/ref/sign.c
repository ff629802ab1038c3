/* SPDX-License-Identifier: MIT */
/* Deterministic signing: the masks come from the key and the message. */
#include <string.h>

#include "api.h"
#include "attempt.h"
#include "keys.h"

static void start_sampler(ball_sampler *sampler, const uint8_t *sk, const uint8_t mu[MU_BYTES]) {
    uint8_t input[SEED_BYTES + MU_BYTES], seed[LONG_SEED_BYTES];
    memcpy(input, sk + SK_KEY, SEED_BYTES);
    memcpy(input + SEED_BYTES, mu, MU_BYTES);
    shake256(seed, sizeof seed, input, sizeof input);
    ball_start(sampler, seed);
}

int crypto_sign_signature(uint8_t *sig, size_t *siglen, const uint8_t *m, size_t mlen,
                          const uint8_t *sk) {
    const uint8_t *const pk = sk; /* a secret key begins with its public key */
    uint8_t mu[MU_BYTES];
    ball_sampler sampler;
    public_matrix a;
    secret_vector s;
    hash_message(mu, pk, m, mlen);
    start_sampler(&sampler, sk, mu);
    expand_public(&a, pk);
    expand_secret(&s, sk);

    for (unsigned tried = 0; tried < MAX_ATTEMPTS; tried++) {
        attempt t;
        draw_mask(&t, &sampler);
        commit(&t, &a);
        if (respond(sig, &t, &s, mu)) {
            *siglen = CRYPTO_BYTES;
            return 0;
        }
    }
    *siglen = 0;
    return -1;
}
