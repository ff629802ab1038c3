/* SPDX-License-Identifier: MIT */
/* Everything that is expanded from a seed. Each cSHAKE tag starts a stream of its own. */
#ifndef QTESLA_SAMPLE_H
#define QTESLA_SAMPLE_H

#include <stdint.h>

#include "poly.h"

#define GEN_A_REFILL_BYTES 160                /* of each block after the first stream */
#define GAUSS_CHUNK        512                /* coefficients drawn from one stream */
#define Y_REFILL_BYTES     (XOF_RATE / 3 * 3) /* whole candidates only */

/* The tag of a sampler's stream number `index` under a nonce. */
static inline uint16_t stream_tag(unsigned nonce, unsigned index) {
    return (uint16_t)(256 * nonce + index);
}

/* GenA: the public a_1, ..., a_K, already transformed, with coefficients in [0, Q). */
void gen_a(poly a_hat[K], const uint8_t seed[SEED_BYTES]);

/* GaussSampler: a secret polynomial with coefficients below CDT_ROWS in magnitude. */
void sample_gauss(int8_t f[N], const uint8_t seed[SEED_BYTES], unsigned nonce);

/* checkS and checkE: 1 if the H largest magnitudes of a sampled f sum to at most L, else 0. */
int is_small(const int8_t f[N]);

/* ySampler: a secret polynomial, uniform in [-B, B]. */
void sample_y(poly *y, const uint8_t seed[SEED_BYTES], unsigned nonce);

/* Enc: the challenge that a public hash stands for. */
void encode_challenge(challenge *c, const uint8_t c_hash[C_HASH_BYTES]);

/* H: the hash of the high bits of the centred v_1, ..., v_K, then mu and g. */
void hash_commitment(uint8_t c_hash[C_HASH_BYTES], const poly v[K], const uint8_t mu[DIGEST_BYTES],
                     const uint8_t g[DIGEST_BYTES]);

#endif
