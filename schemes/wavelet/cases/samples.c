/* SPDX-License-Identifier: MIT */
/* The words from which all cases are made. */
#include <string.h>

#include "cases.h"
#include "hash.h"
#include "packed.h"
#include "randombytes.h"
#include "signature.h"
#include "stream.h"
#include "tables.h"

#define CODEWORDS (FORMAT_2023 ? words_2023 : words_3tmr)
#define HASH_HEAD 161 /* the trits that the paper's hash takes from the digest itself */

/* Where s is free: at the first group after the samples' pairs. */
#define FREE_START (R + 3 * CEILING(ONES + 2 * SAMPLE_COUNT, 3))

static uint32_t draw_index(size_t bound) {
    uint32_t number;
    randombytes((uint8_t *)&number, sizeof number);
    return number % (uint32_t)bound;
}

void to_planes(trits *v, const uint8_t *digits, size_t count) {
    memset(v, 0, ROOM(count) * sizeof *v);
    for (size_t i = 0; i < count; i++)
        put_trit(v, i, digits[i]);
}

signature signature_of(const sample *x, size_t count, size_t filler) {
    trits v[ROOM(N + 2)];
    signature sig = {0};
    to_planes(v, x->e + N - count, count + filler);
    sig.length = write_signature(sig.bytes, WAVE_LONG_BYTES, x->salt, v, count + filler);
    CASE_REQUIRE(sig.length > 0);
    return sig;
}

static size_t code_bits(const sample *x, size_t count) {
    const size_t left_over = FORMAT_2023 ? count % 3 : 0;
    size_t bits = 2 * left_over;
    for (const uint8_t *group = x->e + N - count; group < x->e + N - left_over; group += 3) {
        unsigned hi = 0, lo = 0;
        for (unsigned i = 0; i < 3; i++) {
            hi |= (unsigned)(group[i] == 2) << i;
            lo |= (unsigned)(group[i] != 0) << i;
        }
        bits += CODEWORDS[8 * hi + lo] & 15;
    }
    return bits;
}

static size_t count_zeros(const sample *x) {
    size_t zeros = 0;
    for (size_t i = 0; i < N; i++)
        zeros += x->e[i] == 0;
    return zeros;
}

/* A word without zeros. The salt ends in a zero byte, as a 2023 set's signature then does. */
static void draw_full_word(sample *x, size_t index) {
    *x = (sample){.mlen = index == ENDS_IN_ZERO ? 0 : index == LONGEST ? 1 : MESSAGE_BYTES};
    randombytes(x->salt, SALT_BYTES - 1);
    randombytes(x->m, x->mlen);
    randombytes(x->e, N);
    for (size_t i = 0; i < N; i++)
        x->e[i] = 1 + x->e[i] % 2;
    memset(x->e + R, 1, FREE_START - R);
    x->e[R + OWN_ROW(index)] = 2;
}

/* Clears trits from `start` to before `end`, until the word has so many zeros. */
static void scatter_zeros(sample *x, size_t zeros, size_t start, size_t end) {
    for (size_t now = count_zeros(x); now < zeros;) {
        uint8_t *trit = &x->e[start + draw_index(end - start)];
        now += *trit != 0;
        *trit = 0;
    }
}

/* The first and last trits of u and of s stay nonzero, so that the weight depends on them. */
static void draw_with_zeros(sample *x, size_t index, size_t zeros) {
    draw_full_word(x, index);
    scatter_zeros(x, zeros / 2, NONZERO_HEAD, R - 1);
    scatter_zeros(x, zeros, FREE_START, N - 1);
}

static void draw_every_group(sample *x) {
    do {
        draw_full_word(x, EVERY_GROUP);
        for (uint8_t group = 0; group < 27; group++) {
            const uint8_t digits[] = {group % 3, group / 3 % 3, group / 9};
            memcpy(x->e + 3 * (NONZERO_HEAD / 3 + group), digits, 3);
            memcpy(x->e + FREE_START + 3 * group, digits, 3);
        }
        scatter_zeros(x, ZEROS / 2, NONZERO_HEAD + 3 * 27, R - 1);
        scatter_zeros(x, ZEROS, FREE_START + 3 * 27, N - 1);
    } while (code_bits(x, K) % 8 != 0 || code_bits(x, N) % 8 != 0);
}

/* Whether the paper's hash drops a byte just before its last, which gives one trit, and not zero.
 */
static bool drops_byte_before_last(const sample *x) {
    uint8_t input[SALT_BYTES + MESSAGE_BYTES], digest[DIGEST_BYTES], byte;
    stream tail;
    memcpy(input, x->salt, SALT_BYTES);
    memcpy(input + SALT_BYTES, x->m, x->mlen);
    sha3_512(digest, input, SALT_BYTES + x->mlen);
    stream_start(&tail, digest, sizeof digest);
    for (size_t trits_made = HASH_HEAD; trits_made < R - 1;)
        trits_made += draw_byte(&tail) < PACKED_LIMIT ? 5 : 0;
    return draw_byte(&tail) >= PACKED_LIMIT && (byte = draw_byte(&tail)) < PACKED_LIMIT && byte % 3;
}

/* Wavelet's longest code is that of groups 111 and 011. The 2023 code of those would be too long,
 * so groups 111 give way to the shorter 222, and if need be groups 011 to the shorter 220. */
static void draw_longest(sample *x) {
    const size_t room = 8 * (SIG_BYTES - SALT_BYTES);
    do
        draw_full_word(x, LONGEST);
    while (!FORMAT_2023 && !drops_byte_before_last(x));
    memset(x->e + FREE_START, 1, N - FREE_START);
    for (size_t k = 0; k < ZEROS; k++)
        x->e[FREE_START + 3 * k] = 0;
    for (size_t at = N - K % 3 - 3; at >= FREE_START && code_bits(x, K) > room; at -= 3)
        memcpy(x->e + at, (uint8_t[]){2, 2, x->e[at] ? 2 : 0}, 3);
    CASE_REQUIRE(signature_of(x, K, 0).length == SIG_BYTES);
}

static bool ends_in_zero_byte(const sample *x, size_t count) {
    if (code_bits(x, count) % 8 != 1)
        return false;
    const signature sig = signature_of(x, count, 0);
    return sig.bytes[CODE_END(sig) - 1] == 0;
}

/* All zeros are in u, but for any that the 2023 code takes as trits left over. */
static void draw_ending_in_zero(sample *x) {
    do {
        draw_full_word(x, ENDS_IN_ZERO);
        if (FORMAT_2023 && N % 3 != 0)
            x->e[N - 1] = 0;
        scatter_zeros(x, ZEROS, NONZERO_HEAD, R - 1);
    } while (!ends_in_zero_byte(x, K) || !ends_in_zero_byte(x, N));
}

static void draw_signing_itself(sample *x) {
    do
        draw_with_zeros(x, SIGNS_ITSELF, ZEROS);
    while (code_bits(x, K) % 8 == 0);
    signature sig = signature_of(x, K, 0);
    sig.bytes[CODE_END(sig) - 1] |= FORMAT_2023 ? 0x80 : 1;
    CASE_REQUIRE(sig.length <= sizeof x->m);
    memcpy(x->m, sig.bytes, x->mlen = sig.length);
}

void draw_samples(sample samples[SAMPLE_COUNT]) {
    draw_every_group(&samples[EVERY_GROUP]);
    draw_longest(&samples[LONGEST]);
    draw_ending_in_zero(&samples[ENDS_IN_ZERO]);
    draw_with_zeros(&samples[ONE_TOO_LIGHT], ONE_TOO_LIGHT, ZEROS + 1);
    draw_with_zeros(&samples[ONE_TOO_HEAVY], ONE_TOO_HEAVY, ZEROS - 1);
    draw_signing_itself(&samples[SIGNS_ITSELF]);
    for (size_t i = 0; i < SAMPLE_COUNT; i++) {
        CASE_REQUIRE(count_zeros(&samples[i]) + (i == ONE_TOO_HEAVY) - (i == ONE_TOO_LIGHT) ==
                     ZEROS);
        CASE_REQUIRE(signature_of(&samples[i], K, 0).length <= SIG_BYTES);
    }
}
