/* SPDX-License-Identifier: MIT */
/* Everything that is expanded from a seed. Each cSHAKE tag starts a stream of its own.
 *
 * Hashing is most of qTESLA's time, so the samplers come in two parts: one names the streams that
 * it needs, as jobs for shake_batch, and the other decodes them. Callers can then run streams that
 * have nothing to do with each other side by side. */
#ifndef QTESLA_SAMPLE_H
#define QTESLA_SAMPLE_H

#include <stdint.h>

#include "poly.h"
#include "shake_batch.h"

/* The tag of a sampler's stream number `index` under a nonce. */
static inline uint16_t stream_tag(unsigned nonce, unsigned index) {
    return (uint16_t)(256 * nonce + index);
}

/* GenA: one long stream, then short ones. This many of those suffice for over nine seeds in ten. */
#define GEN_A_REFILL_BYTES 160
#define GEN_A_REFILLS      (QTESLA_SET == 1 ? 49 : 134)

typedef union {
    uint8_t streams[GEN_A_BLOCKS * SHAKE128_RATE + GEN_A_REFILLS * GEN_A_REFILL_BYTES];
    poly a_hat[K];
} public_polys;

/* Fills a->a_hat with the transforms of a_1, ..., a_K, in [0, Q) and in lane order. The long stream
 * leaves Keccak's other ways mostly free, so up to four other jobs, longest first, can run in them.
 */
#define GEN_A_MAX_EXTRA_JOBS 4
void gen_a(public_polys *a, const uint8_t seed[SEED_BYTES], const shake_job *extra_jobs,
           unsigned extra_count);

/* GaussSampler: a secret polynomial with coefficients below CDT_ROWS in magnitude. */
#define GAUSS_STREAMS (N / 512)
#define GAUSS_BYTES   (4 * CDT_LIMBS * N)
void gauss_jobs(shake_job jobs[GAUSS_STREAMS], uint8_t bytes[GAUSS_BYTES],
                const uint8_t seed[SEED_BYTES], unsigned nonce);
void gauss_decode(int8_t f[N], const uint8_t bytes[GAUSS_BYTES]);

/* checkS and checkE: 1 if the H largest magnitudes of a sampled f sum to at most L, else 0. */
int is_small(const int8_t f[N]);

/* ySampler: a secret polynomial, uniform in [-B, B]. sample_y does it all; the pair is faster. */
#define Y_BYTES        (3 * N)
#define Y_REFILL_BYTES (XOF_RATE / 3 * 3) /* whole candidates only */
void sample_y(poly *y, const uint8_t seed[SEED_BYTES], unsigned nonce);
shake_job y_job(uint8_t bytes[Y_BYTES], const uint8_t seed[SEED_BYTES], unsigned nonce);
void y_decode(poly *y, const uint8_t bytes[Y_BYTES], const uint8_t seed[SEED_BYTES],
              unsigned nonce);

/* Enc: the challenge that a public hash stands for. */
void encode_challenge(challenge *c, const uint8_t c_hash[C_HASH_BYTES]);

/* H: the hash of the high bits of the centred v_1, ..., v_K, then mu and g. */
void hash_commitment(uint8_t c_hash[C_HASH_BYTES], const poly v[K], const uint8_t mu[DIGEST_BYTES],
                     const uint8_t g[DIGEST_BYTES]);

#endif
