/* SPDX-License-Identifier: MIT */
/* The SHAKE streams on a seed and a nonce, from which everything is sampled. */
#ifndef HAETAE_STREAM_H
#define HAETAE_STREAM_H

#include <string.h>

#include "fips202.h"
#include "params.h"

#define NONCE_BYTES 2

static inline void join_nonce(uint8_t *input, const uint8_t *seed, size_t length, uint16_t nonce) {
    memcpy(input, seed, length);
    input[length] = (uint8_t)nonce;
    input[length + 1] = (uint8_t)(nonce >> 8);
}

static inline void open_public_stream(shake128ctx *stream, const uint8_t rho[SEED_BYTES],
                                      uint16_t nonce) {
    uint8_t input[SEED_BYTES + NONCE_BYTES];
    join_nonce(input, rho, SEED_BYTES, nonce);
    shake128_absorb(stream, input, sizeof input);
}

static inline void open_secret_stream(shake256ctx *stream, const uint8_t seed[LONG_SEED_BYTES],
                                      uint16_t nonce) {
    uint8_t input[LONG_SEED_BYTES + NONCE_BYTES];
    join_nonce(input, seed, LONG_SEED_BYTES, nonce);
    shake256_absorb(stream, input, sizeof input);
}

static inline uint8_t first_secret_byte(const uint8_t seed[LONG_SEED_BYTES], uint16_t nonce) {
    uint8_t input[LONG_SEED_BYTES + NONCE_BYTES], byte;
    join_nonce(input, seed, LONG_SEED_BYTES, nonce);
    shake256(&byte, 1, input, sizeof input);
    return byte;
}

#endif
