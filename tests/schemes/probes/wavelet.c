/* The hash of the authors' Wavelet program, which is too biased to be offered outside tests, and
 * the verifiers with it. */
#include "fips202.h"
#include "hash.h"
#include "signature.h"
#include "verify.h"

void expand_2021(trits *h, const uint8_t digest[DIGEST_BYTES], size_t count) {
    h[0] = h[1] = h[2] = h[3] = ZERO_TRITS;
    for (size_t i = 0; i < DIGEST_BYTES; i++)
        put_trit(h, i, (digest[i] + 2u) % 3);
    append_legacy(h, 192, digest, count);
}

enum verifier { COMPACT, LOADED, CLASSIC, COMPRESSED };

int verify_2021(const uint8_t *sig, size_t siglen, const uint8_t *m, size_t mlen, const void *key,
                enum verifier verifier) {
    trits v[ROOM(N)], h[ROOM(N)];
    const uint8_t *salt;
    if (siglen == 0 || read_signature(v, verifier < CLASSIC ? K : N, &salt, sig, siglen) != siglen)
        return -1;
    sha3_512incctx sponge;
    uint8_t digest[DIGEST_BYTES];
    sha3_512_inc_init(&sponge);
    sha3_512_inc_absorb(&sponge, salt, SALT_BYTES);
    sha3_512_inc_absorb(&sponge, m, mlen);
    sha3_512_inc_finalize(digest, &sponge);
    expand_2021(h, digest, R);
    switch (verifier) {
    case COMPACT:
        return accepts_compact(h, v, key) - 1;
    case LOADED:
        return accepts_loaded(h, v, key) - 1;
    case CLASSIC:
        return accepts_classic(h, v, key) - 1;
    default:
        return accepts_compressed(h, v, key, SECRET_COLUMNS) - 1;
    }
}
