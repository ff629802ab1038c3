/* SPDX-License-Identifier: MIT */
/* Both verifiers. They differ only in how they test that the point h - s is in the lattice. */
#include <string.h>

#include "api.h"
#include "encoding.h"
#include "hash.h"
#include "pqrig_bounds.h"
#include "pqrig_ct.h"
#include "pqrig_wipe.h"
#include "prime_table.h"
#include "products.h"

/* The least k of an honest point; see is_in_compressed_lattice. */
#define K_MIN (-K_MAX - (N - 1) * (HASH_RANGE - 1))

static bool is_short(const int32_t s[N]) {
    PQRIG_ASSERT_ABS_LT(s, N, MAGNITUDE_LIMIT);
    _Static_assert((uint64_t)N * MAGNITUDE_LIMIT * MAGNITUDE_LIMIT <= INT32_MAX, "no overflow");
    int32_t norm = 0;
#pragma GCC unroll 8
    for (size_t i = 0; i < N; i++)
        norm += s[i] * s[i];
    return norm <= BOUND;
}

/* Finds h - s and the message's length. Fails if sm is malformed or s is too long. */
static bool read_point(int32_t point[N], size_t *mlen, const uint8_t *sm, size_t smlen) {
    if (smlen < PREFIX_BYTES)
        return false;
    const size_t tail_bytes = (size_t)sm[0] << 8 | sm[1];
    if (tail_bytes == 0 || tail_bytes > smlen - PREFIX_BYTES)
        return false;
    const uint8_t *tail = sm + smlen - tail_bytes;
    if (tail[0] != HEADER || !decode(point, tail + 1, tail_bytes - 1) || !is_short(point))
        return false;
    *mlen = smlen - PREFIX_BYTES - tail_bytes;
    subtract_from_hash(point, sm + LENGTH_BYTES, sm + PREFIX_BYTES, *mlen);
    return true;
}

static __attribute__((noinline)) void take_off_column(uint64_t *sums, const key_rows *key,
                                                      size_t i) {
    for (size_t j = 0; j < key->rows; j++)
        sums[j] -= (uint64_t)key->first[j * key->stride + i] << 32;
}

/* Each row times the first N - 1 coordinates, which is below 2^12 2^32 2^13 in magnitude.
 *
 * A key's words may have 32 bits, and multipliers want factors of like sign. So the coordinates are
 * read as unsigned. That adds 2^32 to the negative ones, of which an honest point has one in 200.
 */
static void row_products(int64_t *sums, const key_rows *key, const int32_t point[N]) {
    PQRIG_ASSERT_ABS_LT(point, N, 1 << 13);
    unsigned_products((uint64_t *)sums, key, (const uint32_t *)point);
#pragma GCC unroll 8
    for (size_t i = 0; i < N - 1; i++)
        if (__builtin_expect(point[i] < 0, 0))
            take_off_column((uint64_t *)sums, key, i);
    PQRIG_ASSERT_ABS_LT(sums, key->rows, INT64_C(1) << (12 + 32 + 13));
}

static bool is_in_lattice(const int32_t point[N], const uint8_t *pk) {
    int64_t sums[PRIME_COUNT];
    row_products(sums, &(key_rows){(const word *)pk, PRIME_COUNT, PK_ROW_WORDS}, point);
    int32_t remainders = 0; /* a small multiple of p is zero */
    for (size_t j = 0; j < PRIME_COUNT; j++)
        remainders |= reduce(sums[j] - point[N - 1], public_primes[j]);
    return remainders == 0;
}

/* With c = s - h in the lattice, c_1 v_1 + ... + c_(N-1) v_(N-1) - c_N = k Delta over the integers,
 * and <c, w> is k modulo each secret prime. As every v_i / Delta is in (-2^-23, 1), s adds at most
 * K_MAX to k either way, and h takes off at most its own sum. So all primes must find the same k,
 * and one between K_MIN and K_MAX. */
static bool is_in_compressed_lattice(const int32_t point[N], const uint8_t *vk) {
    const word *rows = (const word *)vk;
    int64_t sums[SECRET_COUNT];
    row_products(sums, &(key_rows){rows + 1, SECRET_COUNT, VK_ROW_WORDS}, point);

    int32_t first = 0;
    uint32_t differences = 0;
    for (size_t k = 0; k < SECRET_COUNT; k++) {
        const word *row = rows + k * VK_ROW_WORDS;
        const field f = field_of(as_modulus(row[0]));
        const int64_t sum = -sums[k] - (int64_t)point[N - 1] * row[N] - K_MIN;
        const int32_t above_least = canonical(multiply(reduce(sum, f.m), f.r_squared, f.m), f.m);
        if (k == 0)
            first = above_least;
        /* Under an erased or unfinished key, every k would be zero. */
        differences |= (uint32_t)(above_least ^ first) | (row[0] ^ (uint32_t)f.m.p);
    }
    pqrig_wipe(sums, sizeof sums);
    const int32_t agree = pqrig_equal_mask(differences, 0);
    /* The verdict is the result. Which prime disagreed, and k, stay secret. */
    return pqrig_declassify_mask(agree & ~pqrig_negative_mask(K_MAX - K_MIN - first));
}

static int release_message(bool is_valid, uint8_t *m, size_t *mlen, const uint8_t *sm) {
    if (!is_valid)
        *mlen = 0;
    if (*mlen > 0)
        memmove(m, sm + PREFIX_BYTES, *mlen);
    return is_valid ? 0 : -1;
}

int crypto_sign_open(uint8_t *m, size_t *mlen, const uint8_t *sm, size_t smlen, const uint8_t *pk) {
    _Alignas(VECTOR_ALIGNMENT) int32_t point[N];
    const bool is_valid = read_point(point, mlen, sm, smlen) && is_in_lattice(point, pk);
    return release_message(is_valid, m, mlen, sm);
}

int squirrels_cverify(uint8_t *m, size_t *mlen, const uint8_t *sm, size_t smlen,
                      const uint8_t vk[VK_BYTES]) {
    _Alignas(VECTOR_ALIGNMENT) int32_t point[N];
    const bool is_valid = read_point(point, mlen, sm, smlen) && is_in_compressed_lattice(point, vk);
    return release_message(is_valid, m, mlen, sm);
}
