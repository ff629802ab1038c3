/* SPDX-License-Identifier: MIT */
/* Keys and messages whose first signing attempt is at an edge. If it is rejected, then for that one
 * reason.
 *
 * Most edges are too rare for one search. But y depends on neither seed_a nor e, and v = a y does
 * not depend on e, while c does. So one search finds a message that comes near, and a second varies
 * the key until the edge is met. Every key is one that a signer could hold. */
#include <stdlib.h>
#include <string.h>

#include "cases.h"
#include "pack.h"
#include "pqrig_byte_order.h"
#include "sample.h"
#include "xof.h"

#define LAST_ATTEMPT 4  /* one up to here is accepted, which keeps a case cheap */
#define NEAR         80 /* under two standard deviations of a coefficient of s c or e c */

enum { Z, LOW, W, NORMS };
static const char *const norm_names[NORMS] = {"z", "the low part of w", "w"};
static const int32_t least_rejected[NORMS] = {B - L + 1, HALF_STEP - L, HALF_Q - L};
static const unsigned lengths[NORMS] = {1, K, K};

static uint8_t sk[CRYPTO_SECRETKEYBYTES], m[4], mu[DIGEST_BYTES], mask_seed[SEED_BYTES];
static int8_t *const secrets = (int8_t *)sk;
static poly a_hat[K];

/* The latest attempt, carried through to the end whatever fails. */
static struct {
    uint8_t c_hash[C_HASH_BYTES];
    poly y, v[K], tested[NORMS][K];
    unsigned faults; /* the coefficients out of bounds */
} attempt;

/* Makes a_hat and g agree with the rest of the key. */
static void update_key(void) {
    uint8_t packed[K][T_BYTES];
    poly s, t[K];
    gen_a(a_hat, sk + SK_SEED_A);
    for (unsigned j = 0; j < N; j++)
        s.coeffs[j] = secrets[SK_S + j];
    times_a(t, a_hat, &s);
    for (unsigned i = 0; i < K; i++) {
        for (unsigned j = 0; j < N; j++)
            t[i].coeffs[j] = (t[i].coeffs[j] + secrets[SK_E(i) + j] + Q) % Q;
        pack_t(packed[i], &t[i]);
    }
    xof(sk + SK_G, DIGEST_BYTES, (const uint8_t *)packed, sizeof packed);
}

/* Coefficients of 0 and 1 cannot make checkE fail. */
static void vary_e(uint32_t seed) {
    for (unsigned j = 0; j < 32; j++)
        secrets[SK_E(0) + j] = seed >> j & 1;
    update_key();
}

static void vary_seed_a(uint32_t seed) {
    store_le32(sk + SK_SEED_A, seed);
    update_key();
}

/* The signer's coins are zero. */
static void set_message(uint32_t seed) {
    uint8_t input[2 * SEED_BYTES + DIGEST_BYTES] = {0};
    store_le32(m, seed);
    xof(mu, DIGEST_BYTES, m, sizeof m);
    memcpy(input, sk + SK_SEED_Y, SEED_BYTES);
    memcpy(input + 2 * SEED_BYTES, mu, DIGEST_BYTES);
    xof(mask_seed, SEED_BYTES, input, sizeof input);
}

static bool is_out_of_bounds(unsigned norm, unsigned i, unsigned j) {
    return abs(attempt.tested[norm][i].coeffs[j]) >= least_rejected[norm];
}

/* Goes on from attempt.y. Returns the number of faults. */
static unsigned answer_mask(void) {
    challenge c;
    times_a(attempt.v, a_hat, &attempt.y);
    hash_commitment(attempt.c_hash, attempt.v, mu, sk + SK_G);
    encode_challenge(&c, attempt.c_hash);

    attempt.tested[Z][0] = attempt.y;
    poly_add_short_product(&attempt.tested[Z][0], 1, secrets + SK_S, &c);
    for (unsigned i = 0; i < K; i++) {
        poly *w = &attempt.tested[W][i];
        *w = attempt.v[i];
        poly_add_short_product(w, -1, secrets + SK_E(i), &c);
        for (unsigned j = 0; j < N; j++) {
            w->coeffs[j] = centred(w->coeffs[j], Q);
            attempt.tested[LOW][i].coeffs[j] = centred(w->coeffs[j], 1 << D);
        }
    }

    attempt.faults = 0;
    for (unsigned norm = 0; norm < NORMS; norm++)
        for (unsigned i = 0; i < lengths[norm]; i++)
            for (unsigned j = 0; j < N; j++)
                attempt.faults += is_out_of_bounds(norm, i, j);
    return attempt.faults;
}

static unsigned run_attempt(unsigned nonce) {
    sample_y(&attempt.y, mask_seed, nonce);
    return answer_mask();
}

static bool is_soon_accepted(void) {
    for (unsigned nonce = 2; nonce <= LAST_ATTEMPT; nonce++)
        if (run_attempt(nonce) == 0)
            return true;
    return false;
}

/* Sets the values of a case, whose signature must be that of the test's last attempt. */
static void search_and_sign(bool (*test)(uint32_t seed, void *argument), void *argument) {
    uint8_t sig[CRYPTO_BYTES];
    size_t siglen;
    case_search(test, argument);
    case_zero_coins();
    CASE_REQUIRE(crypto_sign_signature(sig, &siglen, m, sizeof m, sk) == 0);
    CASE_REQUIRE(memcmp(sig + SIG_C_HASH, attempt.c_hash, C_HASH_BYTES) == 0);
    case_value("sk", sk, sizeof sk);
    case_signature(sig, siglen, m, sizeof m);
}

typedef struct {
    unsigned norm, first, last; /* it is to be met in one of these polynomials */
    int32_t value;
    unsigned i, j; /* where comes_near found it */
} norm_edge;

static bool is_rejected_at(const norm_edge *edge) {
    return abs(edge->value) >= least_rejected[edge->norm];
}

/* Finds a coefficient that would be near the edge if c were 0. */
static bool locate(norm_edge *edge) {
    for (edge->i = edge->first; edge->i <= edge->last; edge->i++) {
        const poly *f = edge->norm == Z ? &attempt.y : &attempt.v[edge->i];
        for (edge->j = 0; edge->j < N; edge->j++) {
            const int32_t x = f->coeffs[edge->j];
            if (abs((edge->norm == LOW ? low_part(x) : x) - edge->value) <= NEAR)
                return true;
        }
    }
    return false;
}

static bool comes_near(uint32_t seed, void *argument) {
    norm_edge *edge = argument;
    set_message(seed);
    run_attempt(1);
    return attempt.faults <= 1 && locate(edge) &&
           attempt.faults == is_out_of_bounds(edge->norm, edge->i, edge->j) &&
           (!is_rejected_at(edge) || is_soon_accepted());
}

static bool meets(uint32_t seed, void *argument) {
    const norm_edge *edge = argument;
    vary_e(seed);
    return run_attempt(1) == is_rejected_at(edge) &&
           attempt.tested[edge->norm][edge->i].coeffs[edge->j] == edge->value &&
           (!is_rejected_at(edge) || is_soon_accepted());
}

static void norm_edges(unsigned norm) {
    const int32_t bound = least_rejected[norm];
    const unsigned last = lengths[norm] - 1;
    /* The edges of w are so rare that any polynomial must do. */
    const unsigned early = norm == W ? last : 0, late = last - early;
    norm_edge edges[] = {
        {.norm = norm, .first = 0, .last = early, .value = bound},
        {.norm = norm, .first = 0, .last = last, .value = bound - 1},
        {.norm = norm, .first = late, .last = last, .value = -bound},
        {.norm = norm, .first = 0, .last = last, .value = 1 - bound},
    };
    for (norm_edge *edge = edges; edge < edges + COUNT(edges); edge++) {
        case_search(comes_near, edge);
        search_and_sign(meets, edge);
        case_answer("sign", "%s reaches %d in the first attempt, where %d is rejected",
                    norm_names[norm], edge->value, bound);
    }
}

typedef struct {
    unsigned norm, j;
} place;

static bool fails_only_there(uint32_t seed, void *argument) {
    const place *at = argument;
    set_message(seed);
    sample_y(&attempt.y, mask_seed, 1);
    /* z is close to y, which rules out most messages cheaply. */
    if (at->norm == Z ? abs(attempt.y.coeffs[at->j]) <= B - L : z_is_rejected(&attempt.y))
        return false;
    if (answer_mask() == 1)
        for (unsigned i = 0; i < lengths[at->norm]; i++)
            if (is_out_of_bounds(at->norm, i, at->j))
                return is_soon_accepted();
    return false;
}

static void ends_of_polynomials(unsigned norm) {
    for (place at = {norm, 0}; at.j < N; at.j += N - 1) {
        search_and_sign(fails_only_there, &at);
        case_answer("sign", "only coefficient %u of %s rejects the first attempt", at.j,
                    norm_names[norm]);
    }
}

/* ySampler's first candidates of one stream of the first attempt. */
static void draw_candidates(int32_t *candidates, unsigned count, unsigned stream) {
    uint8_t bytes[3 * N];
    cxof(bytes, 3 * count, stream_tag(1, stream), mask_seed, SEED_BYTES);
    for (unsigned j = 0; j < count; j++)
        candidates[j] = (int32_t)(load_24(bytes + 3 * j) % (1u << Z_BITS)) - B;
}

/* Makes y without the one candidate from `first` to `last` that has the value. False if there is
 * none, or if that y is out of bounds. */
static bool drop_candidate(int32_t value, unsigned first, unsigned last) {
    int32_t *y = attempt.y.coeffs;
    draw_candidates(y, last + 1, 0);
    for (unsigned j = first; j <= last; j++) {
        if (y[j] == value) {
            draw_candidates(y, N, 0);
            memmove(y + j, y + j + 1, (N - 1 - j) * sizeof *y);
            draw_candidates(y + N - 1, 1, 1);
            return !z_is_rejected(&attempt.y);
        }
    }
    return false;
}

typedef struct {
    const char *label;
    int32_t value;
    unsigned first, last;
} mask_path;

/* Whether some seed_a can make is_soon_accepted hold. */
static bool has_later_mask_in_bounds(void) {
    for (unsigned nonce = 2; nonce <= LAST_ATTEMPT; nonce++) {
        sample_y(&attempt.y, mask_seed, nonce);
        if (!z_is_rejected(&attempt.y))
            return true;
    }
    return false;
}

static bool has_candidate(uint32_t seed, void *argument) {
    const mask_path *path = argument;
    set_message(seed);
    return drop_candidate(path->value, path->first, path->last) &&
           (path->value > B || has_later_mask_in_bounds());
}

/* The attempt with the candidate is always rejected, so the one without it must not be. */
static bool is_accepted_without_it(uint32_t seed, void *argument) {
    const mask_path *path = argument;
    vary_seed_a(seed);
    CASE_REQUIRE(drop_candidate(path->value, path->first, path->last));
    return answer_mask() == 0 && (path->value > B || (run_attempt(1) > 0 && is_soon_accepted()));
}

static void mask_paths(void) {
    mask_path paths[] = {
        {"ySampler keeps a candidate of B", B, 0, N - 1},
        {"ySampler drops a candidate of B + 1", B + 1, 1, N - 2},
        {"ySampler drops its first candidate", B + 1, 0, 0},
#if QTESLA_SET == 1 /* in p-III this search would take ten times as long */
        {"ySampler drops the last candidate of its first stream", B + 1, N - 1, N - 1},
#endif
    };
    for (mask_path *path = paths; path < paths + COUNT(paths); path++) {
        case_search(has_candidate, path);
        search_and_sign(is_accepted_without_it, path);
        case_answer("sign", "%s", path->label);
    }
}

void signer_cases(void) {
    uint8_t pk[CRYPTO_PUBLICKEYBYTES];
    case_seed_coins(0);
    CASE_REQUIRE(crypto_sign_keypair(pk, sk) == 0);
    gen_a(a_hat, sk + SK_SEED_A);

    for (unsigned norm = 0; norm < NORMS; norm++)
        norm_edges(norm);
    ends_of_polynomials(Z);
    ends_of_polynomials(LOW);
    mask_paths();
}
