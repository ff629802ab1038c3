/* SPDX-License-Identifier: MIT */
/* With t = 0 the verifier's w is a z whatever the challenge, so any z has a c' that fits it. A
 * signature that must be refused has that c' too, and so only one fault. */
#include <stdlib.h>
#include <string.h>

#include "cases.h"
#include "pack.h"
#include "randombytes.h"
#include "sample.h"
#include "xof.h"

#define Z_MAX (B - L)

static uint8_t pk[CRYPTO_PUBLICKEYBYTES];
static poly a_hat[K];

/* The signature in the making, and a zero behind it. */
static poly z;
static uint8_t sig[CRYPTO_BYTES + 1];

static void draw_seed_a(uint32_t seed) {
    case_seed_coins(seed);
    randombytes(pk + PK_SEED_A, SEED_BYTES);
}

static void use_key(void) {
    gen_a(a_hat, pk + PK_SEED_A);
    case_value("pk", pk, sizeof pk);
}

static void draw_z(uint32_t seed) {
    uint8_t bytes[N][4];
    case_seed_coins(seed);
    randombytes((uint8_t *)bytes, sizeof bytes);
    for (unsigned j = 0; j < N; j++)
        z.coeffs[j] = centred(load_32(bytes[j]), 2 * Z_MAX + 1);
}

/* Writes z and c'. The message is empty, so that a read past the signature is also one past the
 * signed message. */
static void complete(void) {
    struct {
        uint8_t high[K][N], mu[DIGEST_BYTES], g[DIGEST_BYTES];
    } input;
    poly w[K];
    times_a(w, a_hat, &z);
    for (unsigned i = 0; i < K; i++)
        for (unsigned j = 0; j < N; j++)
            input.high[i][j] = (uint8_t)high_part(w[i].coeffs[j]);
    xof(input.mu, DIGEST_BYTES, (const uint8_t *)"", 0);
    xof(input.g, DIGEST_BYTES, pk, K * T_BYTES);
    xof(sig + SIG_C_HASH, C_HASH_BYTES, (const uint8_t *)&input, sizeof input);
    pack_z(sig, &z);
}

static void finish(void) {
    complete();
    case_signature(sig, CRYPTO_BYTES, NULL, 0);
}

static void refuse_z(unsigned j, int32_t value) {
    draw_z(j);
    z.coeffs[j] = value;
    finish();
    case_refuse("z[%u] = %d, where B - S = %d", j, value, Z_MAX);
}

static void bound_on_z(void) {
    for (int32_t sign = -1; sign <= 1; sign += 2) {
        for (unsigned j = 0; j < N; j++)
            z.coeffs[j] = sign * Z_MAX;
        finish();
        case_accept("all of z is %d, just within its bound", sign * Z_MAX);

        refuse_z(0, sign * (Z_MAX + 1));
        refuse_z(N - 1, sign * (Z_MAX + 1));
    }
    for (unsigned place = 1; place < 15; place++) /* the packing repeats after 16 at most */
        refuse_z(N / 16 * place + place, place % 2 ? Z_MAX + 1 : -Z_MAX - 1);
    refuse_z(N / 2, B); /* the ends of what can be encoded */
    refuse_z(N / 2, -B - 1);
}

/* By Fermat's little theorem. */
static int64_t inverse(int64_t x) {
    int64_t power = 1;
    for (int32_t exponent = Q - 2; exponent > 0; exponent /= 2, x = x * x % Q)
        if (exponent % 2)
            power = power * x % Q;
    return power;
}

typedef struct {
    unsigned i, j;
    int32_t value;
} coefficient;

/* Solves for z[0], of which a step adds a_i[j] to w_i[j]. */
static bool reaches(uint32_t seed, void *argument) {
    const coefficient *goal = argument;
    poly w[K], a[K];
    draw_z(seed);
    times_a(w, a_hat, &z);
    times_a(a, a_hat, &(poly){{1}});
    const int32_t missing = goal->value - w[goal->i].coeffs[goal->j];
    z.coeffs[0] = centred(z.coeffs[0] + missing * inverse(a[goal->i].coeffs[goal->j]), Q);
    return abs(z.coeffs[0]) <= Z_MAX;
}

/* The signer rejects every w that is near one of these, so no honest signature gets there. */
static void rounding(void) {
    static const int32_t edges[] = {
        HALF_STEP, HALF_STEP + 1, -3 * HALF_STEP, -3 * HALF_STEP + 1, HALF_Q, -HALF_Q,
    };
    for (unsigned k = 0; k < COUNT(edges); k++) {
        coefficient goal = {k % K, k * (N - 1) / (COUNT(edges) - 1), edges[k]};
        poly w[K];
        case_search(reaches, &goal);
        times_a(w, a_hat, &z);
        CASE_REQUIRE(w[goal.i].coeffs[goal.j] == goal.value);
        finish();
        case_accept("w reaches %d, with high part %d and low part %d", goal.value,
                    high_part(goal.value), low_part(goal.value));
    }
}

/* Under a real key a wrong c' changes w, and so all of the hash. Here the hash stays. */
static void comparison_of_c_hash(void) {
    static const unsigned places[] = {0, 10, 21, C_HASH_BYTES - 1}; /* one in each 64-bit word */
    draw_z(0);
    for (unsigned k = 0; k < COUNT(places); k++) {
        complete();
        sig[SIG_C_HASH + places[k]] ^= (uint8_t)(1 << places[k] % 8);
        case_signature(sig, CRYPTO_BYTES, NULL, 0);
        case_refuse("c' is wrong in byte %u alone", places[k]);
    }
}

static void length_of_signature(void) {
    draw_z(0);
    complete();
    case_signature(sig, CRYPTO_BYTES - 1, NULL, 0);
    case_refuse("the signature lacks its last byte");
    case_signature(sig, CRYPTO_BYTES + 1, NULL, 0);
    case_refuse("a zero follows the signature");
}

static uint32_t candidate_at(const uint8_t *bytes) {
    return load_32(bytes) % (1u << Q_BITS);
}

/* Whether GenA's first stream, all of which is used, has this candidate. */
static bool has_candidate(uint32_t seed, void *argument) {
    const uint32_t *wanted = argument;
    uint8_t stream[GEN_A_BLOCKS * SHAKE128_RATE];
    draw_seed_a(seed);
    cshake128_simple(stream, sizeof stream, 0, pk + PK_SEED_A, SEED_BYTES);
    for (unsigned at = 0; at < sizeof stream; at += 4)
        if (candidate_at(stream + at) == *wanted)
            return true;
    return false;
}

/* Whether one of GenA's streams ends with a single coefficient still to come. */
static bool ends_one_short(uint32_t seed, void *unused) {
    (void)unused;
    uint8_t stream[GEN_A_BLOCKS * SHAKE128_RATE];
    unsigned count = 0;
    draw_seed_a(seed);
    for (uint16_t tag = 0; count < K * N - 1; tag++) {
        const unsigned length = tag == 0 ? sizeof stream : GEN_A_REFILL_BYTES;
        cshake128_simple(stream, length, tag, pk + PK_SEED_A, SEED_BYTES);
        for (unsigned at = 0; at < length; at += 4)
            count += candidate_at(stream + at) < Q;
    }
    return count == K * N - 1;
}

static void accept_under_seed_a(bool (*test)(uint32_t seed, void *argument), void *argument,
                                const char *label) {
    case_search(test, argument);
    use_key();
    draw_z(0);
    finish();
    case_accept("%s", label);
}

static void paths_of_gen_a(void) {
    accept_under_seed_a(has_candidate, &(uint32_t){Q}, "GenA rejects q");
    accept_under_seed_a(has_candidate, &(uint32_t){Q - 1}, "GenA keeps q - 1");
    accept_under_seed_a(ends_one_short, NULL, "GenA starts a stream for its last coefficient");
}

static bool is_clear_of_rounding_edges(uint32_t seed, void *unused) {
    (void)unused;
    poly w[K];
    draw_z(seed);
    times_a(w, a_hat, &z);
    for (unsigned i = 0; i < K; i++)
        for (unsigned j = 0; j < N; j++)
            if (high_part(w[i].coeffs[j] - H) != high_part(w[i].coeffs[j] + H))
                return false;
    return true;
}

/* The terms of t c are as large as they can be, and yet w is within h of a z. */
static void greatest_t(void) {
    poly t;
    for (unsigned j = 0; j < N; j++)
        t.coeffs[j] = Q - 1;
    for (unsigned i = 0; i < K; i++)
        pack_t(pk + i * T_BYTES, &t);
    use_key();
    case_search(is_clear_of_rounding_edges, NULL);
    finish();
    case_accept("all of t is q - 1");
}

void verifier_cases(void) {
    memset(pk, 0, sizeof pk);
    draw_seed_a(0);
    use_key();

    bound_on_z();
    rounding();
    comparison_of_c_hash();
    length_of_signature();
    paths_of_gen_a();
    greatest_t();
}
