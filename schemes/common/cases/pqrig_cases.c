/* SPDX-License-Identifier: MIT */
/* A record is a tag, a name that ends in a zero byte, a 32-bit length and so many bytes. */
#include "pqrig_cases.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "fips202.h"
#include "randombytes.h"

#define MAX_COINS (1 << 16) /* that one case may draw */

static uint8_t *next, *end;
static const uint8_t *next_seed, *end_of_seeds;

static struct {
    bool are_zero;
    shake256incctx stream;
    size_t count;
    uint8_t drawn[MAX_COINS];
} coins = {.are_zero = true};

void case_abort(const char *condition, int line) {
    fprintf(stderr, "line %d: %s does not hold\n", line, condition);
    exit(EXIT_FAILURE);
}

static void append(const void *data, size_t length) {
    CASE_REQUIRE(length <= (size_t)(end - next));
    if (length)
        memcpy(next, data, length);
    next += length;
}

static void begin_record(char tag, const char *name, uint32_t length) {
    append(&tag, 1);
    append(name, strlen(name) + 1);
    append(&length, sizeof length);
}

void case_value(const char *name, const void *data, size_t length) {
    begin_record('V', name, (uint32_t)length);
    append(data, length);
}

void case_signature(const uint8_t *sig, size_t siglen, const uint8_t *m, size_t mlen) {
    case_value("m", m, mlen);
    case_value("sig", sig, siglen);
    begin_record('V', "sm", (uint32_t)(siglen + mlen));
    append(sig, siglen);
    append(m, mlen);
}

#define END_CASE(tag, operation, label)                                                            \
    char text[200];                                                                                \
    va_list arguments;                                                                             \
    va_start(arguments, label);                                                                    \
    vsnprintf(text, sizeof text, label, arguments);                                                \
    va_end(arguments);                                                                             \
    begin_record(tag, operation, (uint32_t)strlen(text));                                          \
    append(text, strlen(text))

void case_accept(const char *label, ...) {
    END_CASE('A', "", label);
}

void case_refuse(const char *label, ...) {
    END_CASE('R', "", label);
}

void case_answer(const char *operation, const char *label, ...) {
    CASE_REQUIRE(coins.count <= MAX_COINS);
    case_value("coins", coins.drawn, coins.count);
    END_CASE('A', operation, label);
}

void case_failure(const char *operation, const char *label, ...) {
    END_CASE('R', operation, label);
}

void case_unsound_keys_follow(void) {
    begin_record('U', "", 0);
}

void case_zero_coins(void) {
    coins.are_zero = true;
    coins.count = 0;
}

void case_seed_coins(uint32_t seed) {
    coins.are_zero = false;
    coins.count = 0;
    shake256_inc_init(&coins.stream);
    shake256_inc_absorb(&coins.stream, (const uint8_t *)&seed, sizeof seed);
    shake256_inc_finalize(&coins.stream);
}

/* The build renames it, so that it takes the place of the harness's. */
int randombytes(uint8_t *out, size_t length) {
    if (coins.are_zero)
        memset(out, 0, length);
    else
        shake256_inc_squeeze(out, length, &coins.stream);
    if (coins.count + length <= MAX_COINS)
        memcpy(coins.drawn + coins.count, out, length);
    coins.count += length;
    return 0;
}

uint32_t case_search(bool (*test)(uint32_t seed, void *argument), void *argument) {
    uint32_t seed = 0;
    if (next_seed < end_of_seeds) {
        memcpy(&seed, next_seed, sizeof seed);
        next_seed += sizeof seed;
    }
    while (!test(seed, argument))
        seed++;
    begin_record('S', "", sizeof seed);
    append(&seed, sizeof seed);
    return seed;
}

int crypto_craft(uint8_t *out, size_t *length, size_t capacity, const uint8_t *seeds,
                 size_t seeds_length) {
    next = out;
    end = out + capacity;
    next_seed = seeds;
    end_of_seeds = seeds + seeds_length;
    craft_cases();
    *length = (size_t)(next - out);
    return 0;
}
