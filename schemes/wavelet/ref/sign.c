/* SPDX-License-Identifier: MIT */
#include <stdlib.h>
#include <string.h>

#include "api.h"
#include "hash.h"
#include "pqrig_wipe.h"
#include "preimage.h"
#include "randombytes.h"
#include "signature.h"

#define COIN_BYTES 64

/* Gives a length of 0 if the signature would be too long, which only a 2023 set's can be. */
static bool attempt(uint8_t *sig, size_t *siglen, const uint8_t *m, size_t mlen,
                    const trapdoor *key) {
    uint8_t fresh[SALT_BYTES + COIN_BYTES];
    if (randombytes(fresh, sizeof fresh) != 0)
        return false;
    trits h[ROOM(R)], e[WORDS(N)], s[ROOM(K)];
    stream coins;
    hash_message(h, fresh, m, mlen);
    stream_start(&coins, fresh + SALT_BYTES, COIN_BYTES);
    const bool drawn = draw_preimage(e, h, key, &coins);
    if (drawn) {
        copy_range(s, e, R, N);
        *siglen = write_signature(sig, SIG_BYTES, fresh, s, K);
    }
    PQRIG_WIPE(fresh);
    PQRIG_WIPE(coins);
    return drawn;
}

int wave_sign_expanded(uint8_t *sig, size_t *siglen, const uint8_t *m, size_t mlen,
                       const trapdoor *key) {
    *siglen = 0;
    while (*siglen == 0)
        if (!attempt(sig, siglen, m, mlen, key))
            return -1;
    return 0;
}

int crypto_sign_signature(uint8_t *sig, size_t *siglen, const uint8_t *m, size_t mlen,
                          const uint8_t *sk) {
    trapdoor *key = malloc(sizeof *key);
    *siglen = 0;
    if (!key)
        return -1;
    const int failed = wave_expand_key(key, sk) || wave_sign_expanded(sig, siglen, m, mlen, key);
    PQRIG_WIPE(*key);
    free(key);
    return -failed;
}

int crypto_sign(uint8_t *sm, size_t *smlen, const uint8_t *m, size_t mlen, const uint8_t *sk) {
    uint8_t sig[SIG_BYTES];
    if (crypto_sign_signature(sig, smlen, m, mlen, sk) != 0)
        return -1;
    if (mlen > 0)
        memmove(sm + *smlen, m, mlen);
    memcpy(sm, sig, *smlen);
    *smlen += mlen;
    return 0;
}
