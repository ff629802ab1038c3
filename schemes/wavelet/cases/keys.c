/* SPDX-License-Identifier: MIT */
/* The key that fits the samples, and invalid encodings of it. */
#include <string.h>

#include "cases.h"
#include "hash.h"
#include "packed.h"
#include "products.h"
#include "public_key.h"
#include "stream.h"

#define TWOS 100 /* a column in which a verifier's sums grow as fast as they can */

/* Bytes of the key that are zero, so that PACKED_LIMIT in their place has the same five digits.
 * Rows 5 and 9 are not taken, and row 9 shares no byte with the next. */
static const struct {
    size_t at;
    const char *place;
} zero_bytes[] = {
    {0, "the first byte"},
    {R + R / 10, "a byte within a row that the signature does not take"},
    {2 * R - 1, "the last byte of a row that the signature does not take"},
    {PK_BYTES - 2, "the last byte but one"},
};
#define ZERO_BYTE_COUNT (sizeof zero_bytes / sizeof *zero_bytes)
_Static_assert(ONES > 9, "the rows of zero_bytes are not solved for");

static trits matrix[K][WORDS(R)];
static uint8_t pk[PK_BYTES];

static void set_trit(trits *v, size_t at, unsigned value) {
    v[at / 64] = masked(v[at / 64], ~((uint64_t)1 << at % 64));
    put_trit(v, at, value);
}

static void fill_byte(size_t at, unsigned digit) {
    for (size_t i = 5 * at; i < LESSER(5 * at + 5, K * R); i++)
        set_trit(matrix[i / R], i % R, digit);
}

static void draw_rows(trits (*rows)[WORDS(R)], size_t count, stream *coins) {
    trits row[ROOM(R)];
    for (size_t i = 0; i < count; i++) {
        draw_trits(row, coins, R);
        memcpy(rows[i], row, sizeof *rows);
    }
}

/* u = h + hat(s) M, and hat(s) takes the sample's own row -1 times. */
static void solve_own_row(const sample *x, size_t row) {
    trits sum[ROOM(R)], u[ROOM(R)], s[ROOM(K)];
    to_planes(u, x->e, R);
    to_planes(s, x->e + R, K);
    hat(s, K);
    CASE_REQUIRE(trit_at(s, row) == 2);
    hash_message(sum, x->salt, x->m, x->mlen);
    add_rows(sum, s, *matrix, K, WORDS(R));
    for (size_t i = 0; i < WORDS(R); i++)
        matrix[row][i] = add(matrix[row][i], subtract(sum[i], u[i]));
}

static void give_compression_key(const char *name, size_t count, stream *coins) {
    static trits columns[NONZERO_HEAD][WORDS(R)];
    CASE_REQUIRE(count <= NONZERO_HEAD);
    draw_rows(columns, count, coins);
    for (size_t column = 0; column < count; column++)
        for (size_t row = 0; row < count; row++)
            set_trit(columns[column], row, row == column);
    case_value(name, columns, WAVE_COMPRESSION_KEY_BYTES(count));
}

void give_keys(const sample samples[SAMPLE_COUNT]) {
    stream coins;
    stream_start(&coins, (const uint8_t *)SET_NAME, strlen(SET_NAME));
    draw_rows(matrix, K, &coins);
    for (size_t row = 0; row < K; row++)
        set_trit(matrix[row], TWOS, 2);
    for (size_t i = 0; i < ZERO_BYTE_COUNT; i++)
        fill_byte(zero_bytes[i].at, 0);
    fill_byte(PK_BYTES - 1, 2);
    for (size_t i = 0; i < SAMPLE_COUNT; i++)
        solve_own_row(&samples[i], OWN_ROW(i));
    for (size_t row = 0; row < K; row++)
        write_key_row(pk, row, matrix[row]);
    case_value("pk", pk, sizeof pk);
    give_compression_key("ck", WAVE_COLUMNS, &coins);
    give_compression_key("ck_97", 97, &coins);
}

static void refuse_key(const sample *x, size_t at, unsigned added, const char *place) {
    const unsigned byte = pk[at] + added;
    pk[at] = (uint8_t)byte;
    case_value("pk", pk, sizeof pk);
    pk[at] = (uint8_t)(byte - added);

    case_failure("load_key", "%s is %u in the public key", place, byte);
    /* Each row before the fault costs a Cortex-M4 dearly, and vkeygen_97 is not offered there. */
    case_failure(at < ONES * R / 5 ? "vkeygen" : "vkeygen_97", "%s is %u in the public key", place,
                 byte);
    if (FORMAT_2023) /* the submission does not ask its verifier to check the key */
        return;
    const signature sig = signature_of(x, K, 0);
    case_signature(sig.bytes, sig.length, x->m, x->mlen);
    case_failure("verify", "%s is %u in the public key", place, byte);
}

/* Each case holds a whole key, so the 2023 sets, whose keys are larger, have fewer. */
void invalid_key_cases(const sample *x) {
    for (size_t i = 0; i < (FORMAT_2023 ? 1 : ZERO_BYTE_COUNT); i++) {
        CASE_REQUIRE(pk[zero_bytes[i].at] == 0);
        refuse_key(x, zero_bytes[i].at, PACKED_LIMIT, zero_bytes[i].place);
    }
    /* Its digits are all 2, so one more is the least byte with a nonzero digit past the last row.
     */
    if (K * R % 5 != 0)
        refuse_key(x, PK_BYTES - 1, 1, "the last byte, with its padding,");
}
