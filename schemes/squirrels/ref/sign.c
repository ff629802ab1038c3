/* SPDX-License-Identifier: MIT */
#include <string.h>

#include "api.h"
#include "encoding.h"
#include "hash.h"
#include "klein.h"
#include "pqrig_wipe.h"
#include "randombytes.h"

/* With a true key more than a third of all attempts succeed, so that this many fail with a
 * probability below 2^-149. */
#define MAX_ATTEMPTS 256

typedef struct {
    struct {
        uint8_t salt[SALT_BYTES], seed[SEED_BYTES];
    } drawn;
    coins coins;
    _Alignas(VECTOR_ALIGNMENT) double s[N];
    int32_t integers[N];
    uint8_t code[SIG_BYTES - PREFIX_BYTES - 1];
} signer;

/* The length of the code, or 0 if s is too long in any sense. */
static size_t encode_if_short(signer *work) {
    if (!(dot(work->s, work->s) <= BOUND))
        return 0;
    for (size_t i = 0; i < N; i++) {
        if (__builtin_fabs(work->s[i]) >= MAGNITUDE_LIMIT)
            return 0;
        work->integers[i] = (int32_t)work->s[i];
    }
    return encode(work->code, sizeof work->code, work->integers);
}

/* Calls randombytes once, which is how attempts are counted. Fails if the key is broken. */
static bool sample_signature(signer *work, const uint8_t *m, size_t mlen, const secret_key *key) {
    randombytes((uint8_t *)&work->drawn, sizeof work->drawn);
    memset(work->integers, 0, sizeof work->integers);
    subtract_from_hash(work->integers, work->drawn.salt, m, mlen);
    for (size_t i = 0; i < N; i++)
        work->s[i] = work->integers[i];

    coins_from_seed(&work->coins, work->drawn.seed);
    const bool is_sampled = sample_coset(work->s, key, &work->coins);
    coins_release(&work->coins);
    return is_sampled;
}

int crypto_sign(uint8_t *sm, size_t *smlen, const uint8_t *m, size_t mlen, const uint8_t *sk) {
    signer work;
    size_t code_bytes = 0;
    for (int attempt = 0; attempt < MAX_ATTEMPTS && code_bytes == 0; attempt++) {
        if (!sample_signature(&work, m, mlen, (const secret_key *)sk))
            break;
        code_bytes = encode_if_short(&work);
    }

    *smlen = 0;
    if (code_bytes > 0) {
        const size_t tail_bytes = 1 + code_bytes;
        if (mlen > 0)
            memmove(sm + PREFIX_BYTES, m, mlen);
        sm[0] = (uint8_t)(tail_bytes >> 8);
        sm[1] = (uint8_t)tail_bytes;
        memcpy(sm + LENGTH_BYTES, work.drawn.salt, SALT_BYTES);
        sm[PREFIX_BYTES + mlen] = HEADER;
        memcpy(sm + PREFIX_BYTES + mlen + 1, work.code, code_bytes);
        *smlen = PREFIX_BYTES + mlen + tail_bytes;
    }
    pqrig_wipe(&work, sizeof work);
    return code_bytes > 0 ? 0 : -1;
}
