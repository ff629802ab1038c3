/* SPDX-License-Identifier: MIT */
/* Seeds that take key generation down its rare paths. */
#include "api.h"
#include "cases.h"
#include "hash.h"
#include "randombytes.h"
#include "sample.h"
#include "xof.h"

static uint8_t pk[PK_BYTES], sk[SK_BYTES], rho_prime[DIGEST_BYTES];

static void derive_seeds(uint32_t seed) {
    uint8_t xi[SEED_BYTES];
    case_seed_coins(seed);
    randombytes(xi, sizeof xi);
    derive_key_seeds(pk, sk, rho_prime, xi);
}

static void search_and_generate(bool (*test)(uint32_t seed, void *argument), void *argument) {
    case_seed_coins(case_search(test, argument));
    CASE_REQUIRE(crypto_sign_keypair(pk, sk) == 0);
    case_value("pk", pk, PK_BYTES);
    case_value("sk", sk, SK_BYTES);
}

/* So many candidates in a row, in a range of values, for coefficient `from` or a later one. */
typedef struct {
    const char *label;
    int32_t least, greatest;
    unsigned in_a_row, from;
} matrix_path;

static bool takes_matrix_path(uint32_t seed, void *argument) {
    const matrix_path *path = argument;
    derive_seeds(seed);
    for (unsigned entry = 0; entry < K * L; entry++) {
        uint8_t stream[5 * SHAKE128_RATE]; /* too short for one entry in 2^132 */
        shake128incctx g;
        start_matrix_stream(&g, pk + PK_RHO, entry / L, entry % L);
        shake128_inc_squeeze(stream, sizeof stream, &g);
        const uint8_t *b = stream;
        for (unsigned n = 0, run = 0; n < N; b += 3) {
            const int32_t candidate = (b[2] & 0x7f) << 16 | b[1] << 8 | b[0];
            const bool fits = path->least <= candidate && candidate <= path->greatest;
            run = fits && n >= path->from ? run + 1 : 0;
            if (run == path->in_a_row)
                return true;
            n += candidate < Q;
        }
    }
    return false;
}

/* Signers and verifiers that save memory have samplers of their own, so each key is used too. */
static void matrix_paths(void) {
    matrix_path paths[] = {
        {"ExpandA rejects q", Q, Q, 1, 0},
        {"ExpandA keeps q - 1", Q - 1, Q - 1, 1, 0},
        {"ExpandA rejects two candidates for a last coefficient", Q, INT32_MAX, 2, N - 1},
    };
    for (matrix_path *path = paths; path < paths + COUNT(paths); path++) {
        search_and_generate(takes_matrix_path, path);
        case_answer("keygen", "%s", path->label);

        const uint8_t m[] = {0};
        uint8_t sig[SIG_BYTES];
        sign_with_zero_coins(sig, m, sizeof m, sk);
        case_answer("sign", "%s", path->label);
        case_signature(sig, SIG_BYTES, m, sizeof m);
        case_accept("%s", path->label);
    }
}

/* The half bytes of the blocks that a polynomial of s1 or s2 usually needs. */
#define USUAL_HALVES ((ETA == 2 ? 1 : 2) * 2 * SHAKE256_RATE)

static bool needs_half_bytes(uint32_t seed, void *argument) {
    const unsigned *wanted = argument;
    derive_seeds(seed);
    for (unsigned index = 0; index < L + K; index++) {
        uint8_t stream[USUAL_HALVES / 2 + 1];
        shake256incctx h;
        start_secret_stream(&h, rho_prime, index);
        shake256_inc_squeeze(stream, sizeof stream, &h);
        unsigned kept = 0, used = 0;
        for (; kept < N && used < *wanted; used++)
            kept += (stream[used / 2] >> 4 * (used % 2) & 15) < (ETA == 2 ? 15 : 9);
        if (kept == N && used == *wanted)
            return true;
    }
    return false;
}

static void secret_paths(void) {
    for (unsigned halves = USUAL_HALVES; halves <= USUAL_HALVES + 1; halves++) {
        search_and_generate(needs_half_bytes, &halves);
        case_answer("keygen", "ExpandS needs %u half bytes, where a block ends after %u", halves,
                    USUAL_HALVES);
    }
}

/* A value of A s1 + s2, where A s1 is in [0, q) and the sum is not reduced, modulo something. */
typedef struct {
    const char *label;
    int32_t sum, modulus;
} rounding_edge;

static bool is_at_rounding_edge(uint32_t seed, void *argument) {
    const rounding_edge *edge = argument;
    poly a_hat[K * L], s1[L], s2, product[K];
    derive_seeds(seed);
    expand_matrix(a_hat, pk + PK_RHO);
    for (unsigned j = 0; j < L; j++)
        expand_s(&s1[j], rho_prime, j);
    times_matrix(product, a_hat, s1);
    for (unsigned i = 0; i < K; i++) {
        expand_s(&s2, rho_prime, L + i);
        for (unsigned n = 0; n < N; n++)
            if ((product[i].at[n] + s2.at[n]) % edge->modulus == edge->sum)
                return true;
    }
    return false;
}

static void rounding_edges(void) {
    rounding_edge edges[] = {
        {"Power2Round leaves t0 = 2^12", 1 << (D - 1), 1 << D},
        {"Power2Round leaves t0 = 1 - 2^12", (1 << (D - 1)) + 1, 1 << D},
        {"adding s2 takes t up to q, which is 0", Q, 2 * Q},
        {"adding s2 takes t down to -1, which is q - 1", -1, 2 * Q},
    };
    for (rounding_edge *edge = edges; edge < edges + COUNT(edges); edge++) {
        search_and_generate(is_at_rounding_edge, edge);
        case_answer("keygen", "%s", edge->label);
    }
}

void key_cases(void) {
    matrix_paths();
    secret_paths();
    rounding_edges();
}
