/* SPDX-License-Identifier: MIT */
/* Seeds whose keys turn on an edge of the key test, of the uniform sampler, or of b. */
#include "cases.h"
#include "pack.h"
#include "randombytes.h"
#include "reduce.h"
#include "sample.h"
#include "score.h"
#include "stream.h"
#include "tables.h"

/* With TAU = 128 the score is twice the sum of two energies, which are nearly always equal. */
#define SCORE_STEP (TAU == 128 ? 4 : 1)
#define LAST_SCORE (KEY_BOUND - KEY_BOUND % SCORE_STEP)

typedef struct {
    uint8_t rho[SEED_BYTES], sigma[LONG_SEED_BYTES];
} key_seeds;

static key_seeds expand_seed(uint32_t seed) {
    uint8_t xi[SEED_BYTES];
    key_seeds seeds;
    case_seed_coins(seed);
    randombytes(xi, sizeof xi);
    shake256((uint8_t *)&seeds, sizeof seeds, xi, sizeof xi);
    return seeds;
}

/* Turns e into s2 = e - b0. */
static void subtract_b0(short_poly s[SECRET_POLYS], const residues matrix[K * L]) {
    poly s1_hat[L - 1], product;
    for (unsigned j = 0; j < L - 1; j++) {
        for (unsigned n = 0; n < N; n++)
            s1_hat[j].at[n] = s[j].at[n];
        poly_ntt(&s1_hat[j]);
    }
    for (unsigned i = 0; i < K; i++) {
        int8_t *e = s[L - 1 + i].at;
        poly_dot(&product, &matrix[L * i + 1], s1_hat, L - 1);
        poly_inverse_ntt(&product);
        for (unsigned n = 0; n < N; n++) {
            const int32_t b = mod_q(matrix[L * i].at[n] + product.at[n] + e[n]);
            e[n] = (int8_t)(e[n] - (b & 1) * (2 - (b & 3)));
        }
    }
}

typedef struct {
    bool (*holds)(uint32_t energy[N], uint32_t score, uint32_t parameter);
    uint32_t parameter;
} wish;

/* Whether it holds for a candidate that key generation looks at. */
static bool has_candidate(uint32_t seed, void *argument) {
    const wish *w = argument;
    const key_seeds seeds = expand_seed(seed);
    residues matrix[K * L];
    if (D)
        sample_rows(matrix, seeds.rho, 0, K);
    for (uint16_t nonce = 0;; nonce += SECRET_POLYS) {
        short_poly s[SECRET_POLYS];
        _Alignas(POLY_ALIGNMENT) uint32_t energy[N];
        sample_ternary(s, seeds.sigma, nonce);
        if (D)
            subtract_b0(s, matrix);
        key_spectrum(energy, s);
        const uint32_t score = key_score(energy);
        if (w->holds(energy, score, w->parameter))
            return true;
        if (score <= KEY_BOUND)
            return false;
    }
}

static bool scores(uint32_t energy[N], uint32_t score, uint32_t wanted) {
    (void)energy;
    return score == wanted;
}

static bool turns_on_energy(uint32_t energy[N], uint32_t score, uint32_t j) {
    energy[bit_reversed[j]] = 0;
    return (key_score(energy) <= KEY_BOUND) != (score <= KEY_BOUND);
}

/* Whether the uniform sampler meets both Q - 1, which it keeps, and Q. */
static bool samples_around_q(uint32_t seed, void *unused) {
    (void)unused;
    const key_seeds seeds = expand_seed(seed);
    bool met[2] = {false, false};
    for (unsigned entry = 0; entry < K * L; entry++) {
        if (!D && entry % L == 0)
            continue;
        uint8_t input[SEED_BYTES + NONCE_BYTES], bytes[2 * N];
        join_nonce(input, seeds.rho, SEED_BYTES, entry_nonce(entry / L, entry % L));
        shake128(bytes, sizeof bytes, input, sizeof input);
        for (size_t at = 0; at < sizeof bytes; at += 2)
            for (int above = 0; above < 2; above++)
                met[above] |= (bytes[at] | bytes[at + 1] << 8) == Q - 1 + above;
    }
    return met[0] && met[1];
}

static uint8_t pk[PK_BYTES], sk[CRYPTO_SECRETKEYBYTES];

static void generate(uint32_t seed) {
    case_seed_coins(seed);
    CASE_REQUIRE(crypto_sign_keypair(pk, sk) == 0);
}

static bool has_in_public_key(uint32_t seed, void *wanted) {
    generate(seed);
    for (unsigned i = 0; i < K; i++) {
        poly b;
        unpack(&b, pk + PK_B(i), B_BITS);
        for (unsigned n = 0; n < N; n++)
            if (b.at[n] == *(int32_t *)wanted)
                return true;
    }
    return false;
}

static void search(bool (*test)(uint32_t, void *), void *argument) {
    generate(case_search(test, argument));
    case_value("pk", pk, sizeof pk);
    case_value("sk", sk, sizeof sk);
}

void craft_key_generator_cases(void) {
    search(has_candidate, &(wish){scores, LAST_SCORE});
    case_answer("keygen", "a candidate scores %d, and passes", LAST_SCORE);
    search(has_candidate, &(wish){scores, LAST_SCORE + SCORE_STEP});
    case_answer("keygen", "a candidate scores %d, and fails", LAST_SCORE + SCORE_STEP);

    /* The first energy, the first that has to find a slot, and the last. */
    const unsigned places[] = {0, N / TAU + 1, N - 1};
    for (size_t i = 0; i < sizeof places / sizeof *places; i++) {
        search(has_candidate, &(wish){turns_on_energy, places[i]});
        case_answer("keygen", "the key test turns on energy %u", places[i]);
    }

    search(samples_around_q, NULL);
    case_answer("keygen", "the uniform sampler meets q - 1 and q");
    search(has_in_public_key, &(int32_t){0});
    case_answer("keygen", "a coefficient of the public key is 0");
    search(has_in_public_key, &(int32_t){(Q - 1) >> D});
    case_answer("keygen", "a coefficient of the public key is as large as it can be");
}
