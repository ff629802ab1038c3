/* SPDX-License-Identifier: MIT */
#include "verify.h"

#include "api.h"
#include "fips202.h"
#include "hash.h"

/* Replaces s1 by w1 = h1 - 2 s1. Fails unless its first nonzero coefficient is positive. */
static bool recover_w1(int16_t s1[N], const int8_t h1[N]) {
    for (size_t i = 0; i < N; i++)
        s1[i] = (int16_t)(h1[i] - 2 * s1[i]);
    for (size_t i = 0; i < N; i++)
        if (s1[i] != 0)
            return s1[i] > 0;
    return false;
}

int crypto_sign_verify(const uint8_t *sig, size_t siglen, const uint8_t *m, size_t mlen,
                       const uint8_t *pk) {
    public_key key;
    int16_t s0[N], w1[N];
    if (siglen != SIG_BYTES || !decode_signature(w1, sig) || !decode_public_key(&key, pk))
        return -1;

    uint8_t pk_hash[PK_HASH_BYTES], digest[DIGEST_BYTES];
    binary_pair packed;
    small_pair h;
    shake256(pk_hash, PK_HASH_BYTES, pk, PK_BYTES);
    hash_message(digest, m, mlen, pk_hash);
    hash_to_class(&packed, digest, sig);
    unpack_binary(h.half[0], packed.half[0]);
    unpack_binary(h.half[1], packed.half[1]);

    const bool valid = recover_w1(w1, h.half[1]) && rebuild_s0(s0, &key, w1, h.half[0]) &&
                       is_short(&key, s0, h.half[0], w1);
    return valid ? 0 : -1;
}
