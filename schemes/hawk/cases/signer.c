/* SPDX-License-Identifier: MIT */
/* Coins whose first attempt turns on one test, or takes a rare path. */
#include <stdlib.h>
#include <string.h>

#include "encoder.h"
#include "fips202.h"
#include "gauss.h"
#include "hash.h"
#include "pqrig_byte_order.h"
#include "randombytes.h"
#include "response.h"
#include "sample.h"

/* Steps of sign.c. */
void map_class(binary_pair *t, const small_pair *fg, const uint8_t *sk, const binary_pair *h);
void compute_w(ntt_word w[N], const small_pair *fg, const small_pair *x);

static uint8_t pk[PK_BYTES], sk[SK_BYTES], m[1];
static small_pair fg;

/* A long (f, g) makes s1 large, so that its code is too long once in a while. These squared norms
 * are three to four standard deviations above the mean. */
#define LONG_FG_NORM (N == 256 ? 611 : N == 512 ? 2288 : 9100)

static bool gives_long_key(uint32_t seed, void *unused) {
    (void)unused;
    uint8_t first[SEED_BYTES];
    case_seed_coins(seed);
    randombytes(first, sizeof first);
    expand_fg(&fg, first);
    int32_t norm = 0;
    for (size_t i = 0; i < 2 * N; i++)
        norm += fg.all[i] * fg.all[i];
    if (norm < LONG_FG_NORM)
        return false;
    case_seed_coins(seed);
    return crypto_sign_keypair(pk, sk) == 0 && memcmp(sk, first, sizeof first) == 0;
}

typedef enum {
    NORM,          /* of x, squared */
    LENGTH,        /* of the signature, in bits */
    LARGEST_X,     /* magnitude */
    LEADING_ZEROS, /* of w: negative if the coefficient after them is */
    MEASURES
} measure;

static void measure_first_attempt(int32_t measured[MEASURES]) {
    uint8_t seed[X_SEED_BYTES], salt[SALT_BYTES];
    uint8_t *const counter = seed + DIGEST_BYTES + SEED_BYTES, *const coins = counter + 4;
    hash_message(seed, m, 0, sk + SK_PK_HASH);
    memcpy(seed + DIGEST_BYTES, sk, SEED_BYTES);
    store_le32(counter, 0);
    randombytes(coins, SALT_BYTES);
    shake256(salt, SALT_BYTES, seed, (size_t)(coins - seed) + SALT_BYTES);

    binary_pair h, t;
    small_pair x;
    hash_to_class(&h, seed, salt);
    map_class(&t, &fg, sk, &h);
    store_le32(counter, 1);
    randombytes(coins, X_COINS_BYTES);
    measured[NORM] = (int32_t)sample_x(&x, &t, seed);
    measured[LARGEST_X] = 0;
    for (size_t i = 0; i < 2 * N; i++)
        if (abs(x.all[i]) > measured[LARGEST_X])
            measured[LARGEST_X] = abs(x.all[i]);

    _Alignas(VECTOR_ALIGNMENT) ntt_word residues[N];
    _Alignas(VECTOR_ALIGNMENT) int16_t w[N];
    compute_w(residues, &fg, &x);
    normalise_w(w, residues);
    int32_t zeros = 0;
    while (w[zeros] == 0)
        zeros++;
    const int32_t sign = w[zeros] < 0 ? -1 : 1;
    measured[LEADING_ZEROS] = sign * zeros;

    poly s1;
    code sig;
    for (size_t i = 0; i < N; i++)
        s1.at[i] = ((w[i] & 1) - sign * w[i]) / 2;
    write_signature(&sig, salt, &s1);
    measured[LENGTH] = (int32_t)sig.bits;
}

typedef struct {
    measure of;
    int32_t value;
} wish;

static bool meets(uint32_t seed, void *argument) {
    const wish *w = argument;
    int32_t measured[MEASURES];
    case_seed_coins(seed);
    measure_first_attempt(measured);
    return measured[w->of] == w->value && (w->of == NORM || measured[NORM] <= MAX_X_NORM) &&
           (w->of == LENGTH || measured[LENGTH] <= 8 * SIG_BYTES);
}

static void sign(measure of, int32_t value, const char *label) {
    uint8_t sig[SIG_BYTES];
    size_t length;
    case_seed_coins(case_search(meets, &(wish){of, value}));
    CASE_REQUIRE(crypto_sign_signature(sig, &length, m, 0, sk) == 0);
    case_signature(sig, length, m, 0);
    case_answer("sign", "in the first attempt, %s", label);
}

void craft_signer_cases(void) {
    case_search(gives_long_key, NULL);
    case_value("pk", pk, sizeof pk);
    case_value("sk", sk, sizeof sk);

    /* In the larger sets the bound is more than five standard deviations away. */
    if (N == 256) {
        sign(NORM, MAX_X_NORM, "the squared norm of x is at its bound");
        sign(NORM, MAX_X_NORM + 1, "the squared norm of x is 1 above its bound");
    }
    sign(LENGTH, 8 * SIG_BYTES, "the code of s1 fills the signature");
    sign(LENGTH, 8 * SIG_BYTES + 1, "the code of s1 is a bit too long");
    sign(LARGEST_X, GAUSS_LONG_ROWS + 3, "a sample depends on the table's rows below 2^63");
    sign(LEADING_ZEROS, 1, "w begins with a zero and a positive coefficient");
    sign(LEADING_ZEROS, -1, "w begins with a zero and a negative coefficient");
}
