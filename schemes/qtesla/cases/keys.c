/* SPDX-License-Identifier: MIT */
/* Seeds for which the first polynomial that key generation draws is at an edge. */
#include <stdlib.h>

#include "cases.h"
#include "pack.h"
#include "randombytes.h"
#include "sample.h"
#include "tables.h"
#include "xof.h"

#define LIMB_MASK 0x7fffffff

/* The seed of e_1, whose first draw has the nonce 1. */
static uint8_t seed_e[SEED_BYTES];

static void derive_seed(uint32_t seed) {
    uint8_t coins[SEED_BYTES];
    case_seed_coins(seed);
    randombytes(coins, sizeof coins);
    xof(seed_e, sizeof seed_e, coins, sizeof coins);
}

static void search_and_generate(bool (*test)(uint32_t seed, void *argument), void *argument) {
    uint8_t pk[CRYPTO_PUBLICKEYBYTES], sk[CRYPTO_SECRETKEYBYTES];
    case_seed_coins(case_search(test, argument));
    CASE_REQUIRE(crypto_sign_keypair(pk, sk) == 0);
    case_value("pk", pk, sizeof pk);
    case_value("sk", sk, sizeof sk);
}

/* What checkE and checkS compare with L. */
static unsigned sum_of_largest(const int8_t f[N]) {
    unsigned counts[CDT_ROWS] = {0}, sum = 0;
    for (unsigned j = 0; j < N; j++)
        counts[abs(f[j])]++;
    for (unsigned taken = 0, magnitude = CDT_ROWS - 1; taken < H; taken++) {
        while (counts[magnitude] == 0)
            magnitude--;
        counts[magnitude]--;
        sum += magnitude;
    }
    return sum;
}

static bool is_at_bound(uint32_t seed, void *unused) {
    (void)unused;
    int8_t e[N];
    derive_seed(seed);
    sample_gauss(e, seed_e, 1);
    return sum_of_largest(e) == L;
}

/* Whether the sum is L + 1, and would pass without this coefficient. */
static bool is_over_bound_by(uint32_t seed, void *argument) {
    const unsigned *j = argument;
    int8_t e[N];
    derive_seed(seed);
    sample_gauss(e, seed_e, 1);
    if (sum_of_largest(e) != L + 1)
        return false;
    e[*j] = 0;
    return sum_of_largest(e) <= L;
}

static void bound_on_sum(void) {
    search_and_generate(is_at_bound, NULL);
    case_answer("keygen", "checkE accepts a sum of %d", L);
    for (unsigned j = 0; j < N; j += N - 1) {
        search_and_generate(is_over_bound_by, &j);
        case_answer("keygen", "checkE rejects a sum of %d, which needs coefficient %u", L + 1, j);
    }
}

/* Whether a sample's first limb is so far below a row's, in a polynomial that is kept.
 *
 * Its second limb is above the row's, so nothing is borrowed. With a borrow, the authors' code and
 * a true comparison would differ, and the known-answer files allow both. */
static bool is_beside_row(uint32_t seed, void *argument) {
    const uint32_t *distance = argument;
    uint8_t samples[GAUSS_CHUNK][CDT_LIMBS][4];
    derive_seed(seed);
    cxof((uint8_t *)samples, sizeof samples, stream_tag(1, 0), seed_e, SEED_BYTES);
    for (unsigned j = 0; j < GAUSS_CHUNK; j++) {
        const uint32_t first = (load_32(samples[j][0]) & LIMB_MASK) + *distance;
        unsigned row = 1;
        while (row < CDT_ROWS - 1 && gauss_cdt[row][0] < first)
            row++;
        if (gauss_cdt[row][0] == first && first < LIMB_MASK &&
            (load_32(samples[j][1]) & LIMB_MASK) > gauss_cdt[row][1]) {
            int8_t e[N];
            sample_gauss(e, seed_e, 1);
            return sum_of_largest(e) <= L;
        }
    }
    return false;
}

static void rows_of_table(void) {
    for (uint32_t distance = 0; distance <= 1; distance++) {
        search_and_generate(is_beside_row, &distance);
        case_answer("keygen", "a Gaussian sample's first 31 bits are %s those of a table row",
                    distance ? "one less than" : "equal to");
    }
}

void key_cases(void) {
    bound_on_sum();
    rows_of_table();
}
