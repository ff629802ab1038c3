/* SPDX-License-Identifier: MIT */
/* The secret key is a seed. SHAKE256 of it gives the columns of R_U, those of R_V, a, b, c and an
 * order of the positions, in which the first R independent ones then move to the front. */
#include <stdlib.h>
#include <string.h>

#include "api.h"
#include "matrix.h"
#include "pqrig_wipe.h"
#include "public_key.h"
#include "randombytes.h"
#include "stream.h"

/* So many columns hold all the pivots, save with a probability of about 3^-64. */
#define LIKELY_COLUMNS LESSER(R + 64, N)

static void draw_columns(trits *columns, size_t count, size_t checks, stream *coins) {
    trits column[ROOM(HALF)];
    for (size_t i = 0; i < count; i++) {
        draw_trits(column, coins, checks);
        memcpy(columns + i * WORDS(checks), column, WORDS(checks) * sizeof *column);
    }
}

static void draw_trapdoor(trapdoor *key, const uint8_t seed[SEED_BYTES]) {
    stream coins;
    stream_start(&coins, seed, SEED_BYTES);
    memset(key, 0, sizeof *key);
    draw_columns(key->r_u, K_U, U_CHECKS, &coins);
    draw_columns(key->r_v, K_V, V_CHECKS, &coins);
    draw_signs(key->a, &coins, HALF);
    draw_trits(key->b, &coins, HALF);
    draw_signs(key->c, &coins, HALF);
    for (size_t i = 0; i < WORDS(HALF); i++)
        key->d[i] = multiply(key->a[i], add(repeated(1), multiply(key->b[i], key->c[i])));
    for (size_t i = 0; i < N; i++)
        key->order[i] = (uint16_t)i;
    draw_sample(key->order, N, N, &coins);
    PQRIG_WIPE(coins);
}

/* Lengthens v by a multiple of column `at` of (I | right). */
static void append_column(trits *v, size_t length, const trits *right, size_t checks, size_t at,
                          unsigned factor) {
    if (at < checks)
        put_trit(v, length + at, factor);
    else
        for (size_t i = 0; i < WORDS(checks); i++)
            append(v, length + 64 * i,
                   multiply(repeated(factor), right[(at - checks) * WORDS(checks) + i]));
}

/* The first `count` columns, in the key's order, of the matrix that sends (y, y') to the syndromes
 * of u = d y - b y' and of v = a y' - c y. */
static matrix parity_checks(const trapdoor *key, size_t count) {
    const matrix columns = zero_matrix(count, R);
    for (size_t i = 0; columns.words && i < count; i++) {
        const size_t at = key->order[i] % HALF;
        const bool left = key->order[i] < HALF;
        trits column[ROOM(R)] = {0};
        append_column(column, 0, key->r_u, U_CHECKS, at,
                      left ? trit_at(key->d, at) : 2 * trit_at(key->b, at) % 3);
        append_column(column, U_CHECKS, key->r_v, V_CHECKS, at,
                      left ? 2 * trit_at(key->c, at) % 3 : trit_at(key->a, at));
        memcpy(row_of(columns, i), column, WORDS(R) * sizeof *column);
    }
    return transposed(columns);
}

/* The K columns that are not pivots, in order. */
static void list_others(uint16_t others[K], const uint16_t pivots[R]) {
    for (size_t column = 0, passed = 0; column < N; column++) {
        if (passed < R && pivots[passed] == column)
            passed++;
        else
            others[column - passed] = (uint16_t)column;
    }
}

static int rank_of_first(const trapdoor *key, size_t count, uint16_t pivots[R]) {
    const matrix checks = parity_checks(key, count);
    const int rank = checks.words ? eliminate(checks, WORDS(count), PIVOTS_ONLY, pivots) : -1;
    discard(checks);
    return rank;
}

int wave_expand_key(trapdoor *key, const uint8_t *sk) {
    uint16_t order[N];
    draw_trapdoor(key, sk);
    int rank = rank_of_first(key, LIKELY_COLUMNS, order);
    if (0 <= rank && rank < R)
        rank = rank_of_first(key, N, order);
    if (rank != R)
        return -1;
    list_others(order + R, order);
    for (size_t i = 0; i < N; i++)
        order[i] = key->order[order[i]];
    memcpy(key->order, order, sizeof order);
    PQRIG_WIPE(order);
    return 0;
}

/* M is the hat of the reduced matrix's other columns, with an odd last one negated. */
static void publish(uint8_t *pk, matrix columns, const uint16_t others[K]) {
    for (size_t row = 0; row < K; row += 2) {
        const bool paired = row + 1 < K;
        const trits *even = row_of(columns, others[row]);
        const trits *odd = paired ? row_of(columns, others[row + 1]) : even; /* x + x = -x */
        trits sum[WORDS(R)], difference[WORDS(R)];
        for (size_t i = 0; i < WORDS(R); i++) {
            sum[i] = add(even[i], odd[i]);
            difference[i] = subtract(even[i], odd[i]);
        }
        write_key_row(pk, row, sum);
        if (paired)
            write_key_row(pk, row + 1, difference);
    }
}

int crypto_sign_keypair(uint8_t *pk, uint8_t *sk) {
    trapdoor *key = randombytes(sk, SEED_BYTES) == 0 ? malloc(sizeof *key) : NULL;
    if (!key)
        return -1;
    draw_trapdoor(key, sk);
    matrix checks = parity_checks(key, N);
    PQRIG_WIPE(*key);
    free(key);

    uint16_t pivots[R], others[K];
    const bool reduced = checks.words && eliminate(checks, WORDS(N), FULLY_REDUCED, pivots) == R;
    const matrix columns = transposed(checks);
    const bool done = reduced && columns.words;
    if (done) {
        list_others(others, pivots);
        publish(pk, columns, others);
    }
    discard(columns);
    return done ? 0 : -1;
}
