/* SPDX-License-Identifier: MIT */
/* Messages whose first attempt turns on one test, and passes all the others.
 *
 * The norms have 26 fraction bits and come from a hash, so no search can make one equal its bound.
 * The margins are what some ten thousand attempts reach. */
#include <string.h>

#include "attempt.h"
#include "challenge.h"
#include "encoder.h"
#include "gauss.h"
#include "keys.h"
#include "pack.h"
#include "pqrig_byte_order.h"
#include "stream.h"
#include "tables.h"

#define SCALED(squared) ((int64_t)(squared) << 2 * FRACTION_BITS)

static uint8_t pk[PK_BYTES], sk[CRYPTO_SECRETKEYBYTES], m[4];
static public_matrix matrix;
static secret_vector secret;

typedef enum { TABLE, Y_NORM, Z_NORM, OTHER_NORM, LENGTH, TESTS } test;

/* By how much an attempt fails each test. It passes those where this is 0 or less. It always passes
 * TABLE, which compares the largest table sample with the largest that there can be. */
typedef struct {
    int64_t excess[TESTS];
} outcome;

/* The first point of the hyperball sampler, in the ball or not. Returns its squared norm. */
static int64_t draw_point(attempt *t, int32_t *largest_sample, const uint8_t mu[MU_BYTES]) {
    uint8_t input[SEED_BYTES + MU_BYTES], seed[LONG_SEED_BYTES], signs[DIMENSION][SIGN_BYTES];
    memcpy(input, sk + SK_KEY, SEED_BYTES);
    memcpy(input + SEED_BYTES, mu, MU_BYTES);
    shake256(seed, sizeof seed, input, sizeof input);
    t->coins = first_secret_byte(seed, DIMENSION);

    ball_sampler sampler;
    fixed sum = {{0}};
    ball_start(&sampler, seed);
    for (unsigned i = 0; i < DIMENSION; i++)
        sum = fixed_add(sum, sample_gaussians(&t->y[i], &t->work[i], signs[i], &sampler, i));
    const fixed factor = scale_factor(sum);
    uint64_t norm = 0;
    for (unsigned i = 0; i < DIMENSION; i++) {
        for (unsigned n = 0; n < N; n++)
            if (t->y[i].at[n] >> 24 > *largest_sample)
                *largest_sample = t->y[i].at[n] >> 24;
        scale_poly(&t->y[i], &t->work[i], signs[i], &factor);
        norm += poly_norm(&t->y[i]);
    }
    return (int64_t)norm;
}

/* Of both streams, for z rounded. */
static int64_t encoded_length(const poly z[DIMENSION], const poly w[K]) {
    poly h[K];
    for (unsigned i = 0; i < K; i++)
        for (unsigned n = 0; n < N; n++)
            h[i].at[n] = signed_hint(high_part(w[i].at[n]),
                                     (w[i].at[n] - 2 * z[L + i].at[n] + 2 * Q) % (2 * Q));
    stream highs, hints;
    CASE_REQUIRE(encode_stream(&highs, Z_STREAM, z, NO_FLAW));
    CASE_REQUIRE(encode_stream(&hints, HINT_STREAM, h, NO_FLAW));
    return (int64_t)(highs.length + hints.length);
}

static outcome first_attempt(void) {
    uint8_t mu[MU_BYTES], c[CHALLENGE_BYTES];
    attempt t;
    hash_message(mu, pk, m, sizeof m);
    int32_t largest_sample = 0;
    const int64_t y_norm = draw_point(&t, &largest_sample, mu);
    commit(&t, &matrix);
    draw_challenge(c, &t.hash, mu);

    poly cs, c_hat, z[DIMENSION];
    unpack(&cs, c, 1);
    c_hat = cs;
    poly_ntt(&c_hat);
    int64_t z_norm = 0, other_norm = 0;
    for (unsigned i = 0; i < DIMENSION; i++) {
        if (i > 0)
            multiply_secret(&cs, &secret, i - 1, &c_hat);
        for (unsigned n = 0; n < N; n++) {
            const int32_t step = (t.coins & 1 ? -cs.at[n] : cs.at[n]) * (1 << FRACTION_BITS);
            const int64_t exact = t.y[i].at[n] + step;
            z_norm += exact * exact;
            other_norm += (exact + step) * (exact + step);
            z[i].at[n] = round_shift((int32_t)exact, FRACTION_BITS);
        }
    }
    return (outcome){{
        [TABLE] = largest_sample - CDT_ENTRIES,
        [Y_NORM] = y_norm - SCALED(B_SQUARED),
        [Z_NORM] = z_norm - SCALED(B1_SQUARED),
        [OTHER_NORM] = t.coins & 2 ? SCALED(B_SQUARED) - other_norm : INT64_MIN,
        [LENGTH] = encoded_length(z, t.work) - STREAM_ROOM,
    }};
}

typedef struct {
    test deciding;
    int64_t least, most; /* of its excess */
} wish;

static bool turns_on(uint32_t seed, void *argument) {
    const wish *w = argument;
    store_le32(m, seed);
    const outcome o = first_attempt();
    for (test each = 0; each < TESTS; each++)
        if (each != w->deciding && o.excess[each] > 0)
            return false;
    return w->least <= o.excess[w->deciding] && o.excess[w->deciding] <= w->most;
}

static void sign(wish w, const char *label) {
    case_search(turns_on, &w);
    uint8_t sig[CRYPTO_BYTES];
    size_t length;
    CASE_REQUIRE(crypto_sign_signature(sig, &length, m, sizeof m, sk) == 0);
    case_zero_coins();
    case_signature(sig, length, m, sizeof m);
    case_answer("sign", "in the first attempt, %s", label);
}

void craft_signer_cases(void) {
    case_seed_coins(0);
    CASE_REQUIRE(crypto_sign_keypair(pk, sk) == 0);
    expand_public(&matrix, pk);
    expand_secret(&secret, sk);
    case_value("pk", pk, sizeof pk);
    case_value("sk", sk, sizeof sk);

    const int64_t narrow = SCALED(B_SQUARED >> 20), wide = SCALED(B_SQUARED >> 18);
    sign((wish){Y_NORM, -narrow, 0}, "y is just inside the ball");
    sign((wish){Y_NORM, 1, narrow}, "y is just outside the ball");
    sign((wish){Z_NORM, -narrow, 0}, "z is just short enough");
    sign((wish){Z_NORM, 1, narrow}, "z is just too long");
    sign((wish){OTHER_NORM, -wide, 0}, "2z - y is just outside the ball");
    sign((wish){OTHER_NORM, 1, wide}, "2z - y is just inside the ball");
    sign((wish){LENGTH, 0, 0}, "the streams fill the signature");
    sign((wish){LENGTH, 1, 1}, "the streams are a byte too long");
    sign((wish){TABLE, 0, 0}, "a sample lies beyond the table's last entry");
}
