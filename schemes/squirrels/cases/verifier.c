/* SPDX-License-Identifier: MIT */
/* Cases for both verifiers, under one key. None is longer than SIG_BYTES: the submission's code
 * accepts longer signatures, but its document has no room for them. */
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "cases.h"
#include "prime_table.h"

#define VALID   true
#define INVALID false
#define LARGEST (MAGNITUDE_LIMIT - 1)
#define LANES   8 /* the most primes that a verifier is likely to take together */

static sample samples[MAX_SAMPLES];
static size_t count;

static sample *next_sample(void) {
    CASE_REQUIRE(count < MAX_SAMPLES);
    draw_sample(&samples[count], MESSAGE_BYTES);
    return &samples[count++];
}

static int32_t squared_norm(const sample *x) {
    int32_t norm = 0;
    for (size_t i = 0; i < N; i++)
        norm += x->s[i] * x->s[i];
    return norm;
}

/* Codes s, which is then fixed. The caller may go on to damage the bytes. */
static CASE_LABEL(3) void finish(sample *x, bool is_valid, const char *label, ...) {
    va_list arguments;
    va_start(arguments, label);
    vsnprintf(x->label, sizeof x->label, label, arguments);
    va_end(arguments);
    CASE_REQUIRE(squared_norm(x) <= BOUND + !is_valid);
    x->is_valid = is_valid;
    write_code(x);
}

/* Adds one bit to the code of each coefficient in turn. */
static void lengthen_code(sample *x, size_t bits) {
    for (size_t i = 0, now = code_bits(x); now < bits; i = (i + 1) % N, now++)
        x->s[i] += x->s[i] < 0 ? -(1 << LOW_BITS) : 1 << LOW_BITS;
    CASE_REQUIRE(code_bits(x) == bits);
}

static sample *with_padding(size_t bits) {
    sample *x = next_sample();
    lengthen_code(x, (code_bits(x) / 8 + 2) * 8 - bits);
    return x;
}

/* Whether it is a sum of threes and eights, which magnitudes of 2 and 3 add to those of 1. */
static bool can_be_filled(int32_t gap) {
    return gap >= 0 && gap >= 8 * (2 * gap % 3);
}

/* No coefficient is zero, so the norm drops if any one is left out. */
static sample *with_squared_norm(int32_t norm) {
    sample *x = next_sample();
    int32_t gap = norm - N;
    for (size_t i = 0; i < N; i++) {
        int32_t magnitude = LARGEST;
        while (!can_be_filled(gap - (magnitude * magnitude - 1)))
            magnitude--;
        gap -= magnitude * magnitude - 1;
        x->s[i] = x->s[i] < 0 ? -magnitude : magnitude;
    }
    CASE_REQUIRE(squared_norm(x) == norm);
    return x;
}

static void norm_cases(void) {
    finish(with_squared_norm(BOUND), VALID, "the squared norm is at its bound");
    finish(with_squared_norm(BOUND + 1), INVALID, "the squared norm is one over its bound");
    sample *x = next_sample();
    memset(x->s, 0, sizeof x->s);
    finish(x, VALID, "s is zero");
}

static void coefficient_cases(void) {
    sample *x = next_sample();
    for (int32_t high = 0; high < UNARY_LIMIT; high++) {
        x->s[2 * high] = high << LOW_BITS;
        x->s[2 * high + 1] = -(high << LOW_BITS);
    }
    finish(x, VALID, "s has unary parts of every length");

    const size_t places[] = {0, N / 2, N - 1};
    for (size_t k = 0; k < sizeof places / sizeof *places; k++) {
        const size_t i = places[k];
        for (int32_t magnitude = LARGEST; magnitude <= LARGEST + 1; magnitude++) {
            for (int32_t sign = -1; sign <= 1; sign += 2) {
                x = next_sample();
                x->s[i] = sign * magnitude;
                finish(x, magnitude <= LARGEST, "coefficient %zu is %d", i + 1, x->s[i]);
            }
        }
        x = next_sample();
        x->s[i] = 0;
        finish(x, INVALID, "coefficient %zu is minus zero", i + 1);
        CASE_REQUIRE(code_bits(x) == N * (2 + LOW_BITS));
        const size_t sign_bit = i * (2 + LOW_BITS);
        x->sm[PREFIX_BYTES + x->mlen + 1 + sign_bit / 8] |= 0x80 >> sign_bit % 8;
    }
}

static size_t tail_bytes(const sample *x) {
    return x->smlen - PREFIX_BYTES - x->mlen;
}

static void set_length_field(sample *x, size_t length) {
    x->sm[0] = (uint8_t)(length >> 8);
    x->sm[1] = (uint8_t)length;
}

static void resize_tail(sample *x, size_t length) {
    x->smlen = PREFIX_BYTES + x->mlen + length;
    set_length_field(x, length);
}

static void padding_cases(void) {
    sample *x = next_sample();
    lengthen_code(x, 8 * (SIG_BYTES - PREFIX_BYTES - 1));
    finish(x, VALID, "the signature has %d bytes, and no padding", SIG_BYTES);
    finish(with_padding(7), VALID, "the code has seven bits of padding");
    for (int bit = 0; bit < 7; bit += 6) {
        finish(x = with_padding(7), INVALID, "the %s bit of padding is set",
               bit ? "first" : "last");
        x->sm[x->smlen - 1] |= 1 << bit;
    }
    for (size_t bits = 0; bits <= 7; bits += 7) {
        finish(x = with_padding(bits), INVALID, "a zero byte follows %zu bits of padding", bits);
        resize_tail(x, tail_bytes(x) + 1);
    }
    finish(x = with_padding(7), INVALID, "the code lacks its last bit");
    resize_tail(x, tail_bytes(x) - 1);
}

static void framing_cases(void) {
    sample *x;
    for (size_t mlen = 0; mlen <= 1; mlen++) {
        draw_sample(x = next_sample(), mlen);
        finish(x, VALID, "the message %s", mlen ? "is one byte" : "is empty");
    }

    /* The length field is right, and leaves the message -1 bytes. */
    x = next_sample();
    draw_sample(x, 0);
    finish(x, INVALID, "the header overlaps the salt");
    memmove(x->sm + PREFIX_BYTES - 1, x->sm + PREFIX_BYTES, tail_bytes(x));
    x->smlen--;

    for (int bit = 0; bit < 8; bit++) {
        finish(x = next_sample(), INVALID, "the header is 0x%02x", HEADER ^ 1 << bit);
        x->sm[PREFIX_BYTES + x->mlen] ^= 1 << bit;
    }
    for (size_t length = 0; length <= 1; length++) {
        finish(x = next_sample(), INVALID, "the length field is %zu", length);
        resize_tail(x, length);
    }
    finish(x = next_sample(), INVALID, "the length field is 65535");
    set_length_field(x, UINT16_MAX);
    finish(x = next_sample(), INVALID, "the salt is cut short, and the length field is 65535");
    set_length_field(x, UINT16_MAX);
    x->smlen = PREFIX_BYTES - 1;
}

static void lattice_cases(void) {
    /* Verifiers may treat the few negative coordinates of h - s apart. */
    sample *x = next_sample();
    while (x->h[0] >= LARGEST || x->h[N - 2] >= LARGEST)
        draw_sample(x, MESSAGE_BYTES);
    int32_t near_zero = 0;
    for (size_t i = 1; i < N - 2; i++)
        if (x->h[i] < 64)
            x->s[i] = x->h[i] + near_zero++ % 3 - 1;
    CASE_REQUIRE(near_zero >= 3);
    x->s[0] = x->h[0] + 1;
    x->s[N - 2] = x->h[N - 2] + 1;
    finish(x, VALID, "h - s has coordinates of -1, 0 and 1");

    for (size_t j = 0; j < PRIME_COUNT; j++) {
        if (j >= LANES && j < PRIME_COUNT - LANES)
            continue;
        finish(x = next_sample(), INVALID, "the equation fails modulo prime %zu alone", j + 1);
        x->excess[j] = j % 2 ? 1 : (uint32_t)public_primes[j].p - 1;
    }
}

/* Three of the v_i are 0, 1 and Delta - 1, where the explicit CRT is nearest to another carry. */
static void give_key(void) {
    static uint32_t pk[PRIME_COUNT][PK_ROW_WORDS];
    for (size_t j = 0; j < PRIME_COUNT; j++) {
        const uint32_t p = (uint32_t)public_primes[j].p;
        for (size_t i = 0; i < PK_ROW_WORDS; i++)
            pk[j][i] = draw_below(p);
        memcpy(&pk[j][MAX_SAMPLES], (uint32_t[]){0, 1, p - 1}, 3 * sizeof p);
        solve_for_key(pk[j], p, j, samples, count);
    }
    case_value("pk", pk, sizeof pk);
}

void verifier_cases(void) {
    norm_cases();
    coefficient_cases();
    padding_cases();
    framing_cases();
    lattice_cases();
    give_key();
    for (const sample *x = samples; x < samples + count; x++) {
        give_sample(x);
        (x->is_valid ? case_accept : case_refuse)("%s", x->label);
    }
}
