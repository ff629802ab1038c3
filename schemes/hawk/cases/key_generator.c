/* SPDX-License-Identifier: MIT */
/* Coins whose first candidate turns on one test, and passes all the others. */
#include <stdlib.h>
#include <string.h>

#include "encoder.h"
#include "gram.h"
#include "q00.h"
#include "randombytes.h"
#include "sample.h"
#include "solve.h"

#define BETA ((int64_t)(FIXED_ONE / Q00_INVERSE_BOUND))

typedef enum { NORM, INVERSE, SOLVER, RANGE, Q11, LENGTH } test;

/* A test's excess is by how much a candidate fails it. It passes if that is 0 or less. */
typedef struct {
    test deciding;
    int64_t least, most; /* of its excess */
} wish;

static bool allows(const wish *w, test t, int64_t excess) {
    return t == w->deciding ? w->least <= excess && excess <= w->most : excess <= 0;
}

/* The constant term of 1 / q00, in fixed point. */
static int64_t constant_of_inverse(const int16_t q00[N / 2]) {
    fixed z[N], inverse[N] = {0};
    fft64_of_q00(z, q00, 32);
    for (size_t i = 0; i < N / 2; i++)
        inverse[i] = FIXED_ONE;
    CASE_REQUIRE(fixed_divide(inverse, z, N / 2) == 0);
    inverse_fft64(inverse, LOG_N);
    return (int64_t)inverse[0];
}

/* Raises `excess` to that of the coefficients from `first` on, which must be below 2^bits. */
static int32_t range_excess(int32_t excess, const poly *q, size_t first, unsigned bits) {
    for (size_t i = first; i < N; i++)
        if (abs(q->at[i]) + 1 - (1 << bits) > excess)
            excess = abs(q->at[i]) + 1 - (1 << bits);
    return excess;
}

static bool turns_on(uint32_t seed, void *argument) {
    const wish *w = argument;
    uint8_t first[SEED_BYTES];
    small_pair fg, FG;
    case_seed_coins(seed);
    randombytes(first, sizeof first);
    expand_fg(&fg, first);
    int32_t sums[2] = {0}, norm = 0;
    for (size_t i = 0; i < 2 * N; i++) {
        sums[i / N] += fg.all[i];
        norm += fg.all[i] * fg.all[i];
    }
    if (sums[0] % 2 == 0 || sums[1] % 2 == 0 || !allows(w, NORM, MIN_FG_NORM - norm))
        return false;

    spectrum_pair columns[2];
    poly q00, q01, q11;
    int16_t half_q00[N / 2];
    transform_pair(&columns[0], &fg);
    inner_product(q00.at, &columns[0], &columns[0]);
    for (size_t i = 0; i < N / 2; i++)
        half_q00[i] = (int16_t)q00.at[i];
    if (!allows(w, INVERSE, constant_of_inverse(half_q00) - BETA))
        return false;
    if (!solve_ntru(&FG, &fg, half_q00))
        return w->deciding == SOLVER;

    code pk;
    transform_pair(&columns[1], &FG);
    inner_product(q01.at, &columns[1], &columns[0]);
    inner_product(q11.at, &columns[1], &columns[1]);
    write_public_key(&pk, &q00, &q01);
    int32_t excess = range_excess(INT32_MIN, &q00, 1, Q00_BITS);
    excess = range_excess(range_excess(excess, &q01, 0, Q01_BITS), &q11, 1, Q11_BITS);
    return w->deciding != SOLVER && allows(w, RANGE, excess) &&
           (w->deciding != Q11 || allows(w, Q11, range_excess(INT32_MIN, &q11, 1, Q11_BITS))) &&
           allows(w, LENGTH, (int64_t)pk.bits - 8 * PK_BYTES);
}

static void generate(wish w, const char *label) {
    uint8_t first[SEED_BYTES], pk[PK_BYTES], sk[SK_BYTES];
    const uint32_t seed = case_search(turns_on, &w);
    case_seed_coins(seed);
    randombytes(first, sizeof first);
    case_seed_coins(seed);
    CASE_REQUIRE(crypto_sign_keypair(pk, sk) == 0);
    CASE_REQUIRE((memcmp(sk, first, sizeof first) == 0) == (w.most <= 0));
    case_value("pk", pk, sizeof pk);
    case_value("sk", sk, sizeof sk);
    case_answer("keygen", "for the first candidate, %s", label);
}

void craft_key_generator_cases(void) {
    /* f and g are odd, so their squared norm is even. */
    generate((wish){NORM, -1, 0}, "(f, g) is as short as it may be");
    generate((wish){NORM, 1, 2}, "(f, g) is just too short");
    generate((wish){INVERSE, -BETA / 512, 0}, "the constant term of 1 / q00 is just small enough");
    generate((wish){INVERSE, 1, BETA / 512}, "the constant term of 1 / q00 is just too large");
    generate((wish){SOLVER, 1, 1}, "the solver gives up");
    generate((wish){LENGTH, 0, 0}, "the code of q01 fills the key");
    generate((wish){LENGTH, 1, 1}, "the code of q01 is a bit too long");
    if (N == 256)
        generate((wish){Q11, 1 - (1 << (Q11_BITS - 1)), 0}, "q11 needs all of its bits");
    /* In the smaller sets no search comes near these bounds. */
    if (N == 1024)
        generate((wish){RANGE, 1, INT32_MAX}, "a coefficient of the Gram matrix is too large");
}
