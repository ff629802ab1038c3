/* SPDX-License-Identifier: MIT */
/* Signing, in the eleven steps of Boehm's thesis on HAWK for the Cortex-M4 (table 3.2). Each is a
 * function that keeps its name in a profile. */
#include <string.h>

#include "api.h"
#include "binary.h"
#include "compiler.h"
#include "crypto_declassify.h"
#include "encoding.h"
#include "fips202.h"
#include "hash.h"
#include "pqrig_bounds.h"
#include "pqrig_byte_order.h"
#include "pqrig_ct.h"
#include "pqrig_wipe.h"
#include "randombytes.h"
#include "response.h"
#include "sample.h"

/* What the salt and the sampler's stream are hashed from. */
typedef struct {
    uint8_t digest[DIGEST_BYTES], key_seed[SEED_BYTES], counter[4], coins[X_COINS_BYTES];
} attempt_seed;

_Static_assert(sizeof(attempt_seed) == X_SEED_BYTES && SALT_BYTES <= X_COINS_BYTES, "seed layout");

typedef struct {
    attempt_seed seed;
    small_pair fg, x;
    binary_pair h, t;
    uint8_t salt[SALT_BYTES];
} signer;

/* w is normalised in place, and then becomes s1. */
typedef union {
    _Alignas(VECTOR_ALIGNMENT) ntt_word residues[N];
    int16_t centred[N];
} response;

NOINLINE void draw_salt(uint8_t salt[SALT_BYTES], attempt_seed *seed) {
    randombytes(seed->coins, SALT_BYTES);
    shake256(salt, SALT_BYTES, (const uint8_t *)seed, offsetof(attempt_seed, coins) + SALT_BYTES);
    /* It is published, or else a hash output that nothing else depends on. */
    crypto_declassify(salt, SALT_BYTES);
}

/* t = B h modulo 2 */
NOINLINE void map_class(binary_pair *t, const small_pair *fg, const uint8_t *sk,
                        const binary_pair *h) {
    binary_pair column;
    memset(t, 0, sizeof *t);
    reduce_modulo_2(&column, fg);
    add_binary_products(t, &column, h->half[0]);
    memcpy(&column, sk + SK_F, sizeof column);
    add_binary_products(t, &column, h->half[1]);
    PQRIG_WIPE(column);
}

/* w = f x1 - g x0, the second half of x / B */
NOINLINE void compute_w(ntt_word w[N], const small_pair *fg, const small_pair *x) {
    _Alignas(VECTOR_ALIGNMENT) ntt_word factors[2][N];
    ntt(w, fg->half[0]);
    ntt(factors[0], x->half[1]);
    ntt_multiply(w, factors[0]);
    ntt(factors[0], fg->half[1]);
    ntt(factors[1], x->half[0]);
    ntt_multiply(factors[0], factors[1]);
    ntt_subtract(w, factors[0]);
    inverse_ntt(w);
    PQRIG_WIPE(factors);
}

/* Steps 7 to 11. */
static NOINLINE bool respond(uint8_t *sig, const signer *s) {
    response w;
    compute_w(w.residues, &s->fg, &s->x);
    const int32_t leading = normalise_w(w.centred, w.residues);
    break_symmetry(w.centred, leading);
    /* With its sign fixed it is the signature, and what follows looks at nothing else. */
    crypto_declassify(w.centred, sizeof w.centred);
    const bool fits = compress_w(w.centred) && encode_signature(sig, s->salt, w.centred);
    PQRIG_WIPE(w);
    return fits;
}

/* Steps 3 to 11. Each attempt calls randombytes twice, which is how attempts are counted. */
static bool attempt(uint8_t *sig, signer *s, const uint8_t *sk, uint32_t number) {
    store_le32(s->seed.counter, 2 * number);
    draw_salt(s->salt, &s->seed);
    hash_to_class(&s->h, s->seed.digest, s->salt);
    map_class(&s->t, &s->fg, sk, &s->h);

    store_le32(s->seed.counter, 2 * number + 1);
    randombytes(s->seed.coins, X_COINS_BYTES);
    const uint32_t norm = sample_x(&s->x, &s->t, (const uint8_t *)&s->seed);
    PQRIG_ASSERT_ABS_LE(s->x.all, 2 * N, 26);
    /* An x that is too long is thrown away. */
    return !pqrig_declassify_nonzero((MAX_X_NORM - norm) >> 31) && respond(sig, s);
}

int crypto_sign_signature(uint8_t *sig, size_t *siglen, const uint8_t *m, size_t mlen,
                          const uint8_t *sk) {
    signer s;
    expand_fg(&s.fg, sk);
    hash_message(s.seed.digest, m, mlen, sk + SK_PK_HASH);
    memcpy(s.seed.key_seed, sk, SEED_BYTES);
    for (uint32_t number = 0; !attempt(sig, &s, sk, number); number++)
        continue;
    PQRIG_WIPE(s);
    *siglen = SIG_BYTES;
    return 0;
}
