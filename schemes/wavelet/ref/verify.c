/* SPDX-License-Identifier: MIT */
#include "verify.h"

#include <string.h>

#include "api.h"
#include "hash.h"
#include "products.h"
#include "public_key.h"
#include "signature.h"

bool accepts_compact(trits h[WORDS(R)], trits s[WORDS(K)], const uint8_t *pk) {
    const size_t weight = weight_of(s, WORDS(K));
    hat(s, K);
    return add_key_rows(h, s, pk) && weight + weight_of(h, WORDS(R)) == WEIGHT;
}

bool accepts_loaded(trits h[WORDS(R)], trits s[WORDS(K)], const trits *loaded) {
    const size_t weight = weight_of(s, WORDS(K));
    hat(s, K);
    add_rows(h, s, loaded, K, WORDS(R));
    return weight + weight_of(h, WORDS(R)) == WEIGHT;
}

bool accepts_classic(trits h[WORDS(R)], trits e[WORDS(N)], const trits *classic) {
    trits s[ROOM(K)];
    copy_range(s, e, R, N);
    for (size_t i = 0; i < WORDS(R); i++)
        h[i] = subtract(window(e, 64 * i, R), h[i]);
    add_rows(h, s, classic, K, WORDS(R));
    return weight_of(e, WORDS(N)) == WEIGHT && weight_of(h, WORDS(R)) == 0;
}

int crypto_sign_verify(const uint8_t *sig, size_t siglen, const uint8_t *m, size_t mlen,
                       const uint8_t *pk) {
    trits s[ROOM(K)], h[ROOM(R)];
    return read_detached(s, K, h, sig, siglen, m, mlen) && accepts_compact(h, s, pk) ? 0 : -1;
}

int crypto_sign_open(uint8_t *m, size_t *mlen, const uint8_t *sm, size_t smlen, const uint8_t *pk) {
    trits s[ROOM(K)], h[ROOM(R)];
    const uint8_t *salt;
    const size_t siglen = read_signature(s, K, &salt, sm, smlen);
    *mlen = 0;
    if (siglen == 0)
        return -1;
    hash_message(h, salt, sm + siglen, smlen - siglen);
    if (!accepts_compact(h, s, pk))
        return -1;
    *mlen = smlen - siglen;
    if (*mlen > 0)
        memmove(m, sm + siglen, *mlen);
    return 0;
}

int wave_verify_loaded(const uint8_t *sig, size_t siglen, const uint8_t *m, size_t mlen,
                       const trits *loaded) {
    trits s[ROOM(K)], h[ROOM(R)];
    return read_detached(s, K, h, sig, siglen, m, mlen) && accepts_loaded(h, s, loaded) ? 0 : -1;
}

int wave_verify_classic(const uint8_t *sig, size_t siglen, const uint8_t *m, size_t mlen,
                        const trits *classic) {
    trits e[ROOM(N)], h[ROOM(R)];
    return read_detached(e, N, h, sig, siglen, m, mlen) && accepts_classic(h, e, classic) ? 0 : -1;
}

int wave_lengthen(uint8_t *out, size_t *outlen, const uint8_t *sig, size_t siglen, const uint8_t *m,
                  size_t mlen, const trits *loaded) {
    trits s[ROOM(K)], spent[WORDS(K)], e[ROOM(N)];
    const uint8_t *salt;
    const size_t length = read_signature(s, K, &salt, sig, siglen);
    *outlen = 0;
    if (length == 0 || length != siglen)
        return -1;
    hash_message(e, salt, m, mlen);
    memcpy(spent, s, sizeof spent);
    if (!accepts_loaded(e, spent, loaded))
        return -1;
    append_range(e, R, s, 0, K);
    *outlen = write_signature(out, WAVE_LONG_BYTES, salt, e, N);
    return *outlen ? 0 : -1;
}
