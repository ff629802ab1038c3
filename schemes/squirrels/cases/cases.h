/* SPDX-License-Identifier: MIT */
/* Squirrels's crafted cases. Signatures are chosen first, and a public key is then solved for, so
 * that each signature is in the lattice or misses it in just the intended way. */
#ifndef SQUIRRELS_CASES_H
#define SQUIRRELS_CASES_H

#include "api.h"
#include "encoding.h"
#include "pqrig_cases.h"

#define MESSAGE_BYTES 33
#define MAX_SAMPLES   64 /* for one key */

/* A signature in the making. Each has a salt of its own, so that their points are independent. */
typedef struct {
    char label[80];
    bool is_valid;
    size_t mlen, smlen;
    uint8_t sm[SIG_BYTES + MESSAGE_BYTES];
    int32_t h[N], s[N];
    /* With c = s - h, what c_1 v_1 + ... + c_(N-1) v_(N-1) - c_N is to be modulo each prime that
     * the key is solved for. */
    uint32_t excess[PRIME_COUNT];
} sample;

/* Draws a salt, a message, and a short s without zeros. */
void draw_sample(sample *x, size_t mlen);

/* The length of the code of s. */
size_t code_bits(const sample *x);

/* Completes sm. It codes any s, also one that is out of range. */
void write_code(sample *x);

/* Sets m and sm. */
void give_sample(const sample *x);

uint32_t draw_below(uint32_t bound);
uint32_t inverse_modulo(uint32_t x, uint32_t p);

/* Replaces the first `count` words of v, so that every sample has excess[index] modulo p. */
void solve_for_key(uint32_t v[PK_ROW_WORDS], uint32_t p, size_t index, const sample *samples,
                   size_t count);

void verifier_cases(void);

/* Chooses the secret primes, and sets ck to them. */
void give_compression_key(uint32_t primes[SECRET_COUNT]);
void quotient_cases(const uint32_t primes[SECRET_COUNT]);
void compression_key_cases(const uint32_t primes[SECRET_COUNT]);

#endif
