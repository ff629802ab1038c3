/* SPDX-License-Identifier: MIT */
/* Everything that is expanded from a seed. Each cSHAKE tag starts a stream of its own. */
#ifndef QTESLA_SAMPLE_H
#define QTESLA_SAMPLE_H

#include <stdint.h>

#include "fips202.h"
#include "poly.h"

#define GEN_A_REFILL_BYTES 160                /* of each block after the first stream */
#define GAUSS_CHUNK        512                /* coefficients drawn from one stream */
#define Y_REFILL_BYTES     (XOF_RATE / 3 * 3) /* whole candidates only */

/* The tag of a sampler's stream number `index` under a nonce. */
static inline uint16_t stream_tag(unsigned nonce, unsigned index) {
    return (uint16_t)(256 * nonce + index);
}

/* GenA as a stream, so that only signing need hold all of a_1, ..., a_K. */
typedef struct {
    shake128ctx first_stream;
    const uint8_t *seed;
    unsigned blocks;     /* drawn so far */
    unsigned next, kept; /* words[next] to words[kept - 1] are still to be read */
    uint32_t words[SHAKE128_RATE / 4];
} a_stream;

/* The seed is public, and must stay in place while the stream is in use. */
void gen_a_start(a_stream *stream, const uint8_t seed[SEED_BYTES]);

/* The next coefficients of a_1, ..., a_K, already transformed, in [0, Q). */
void gen_a_read(int32_t *a_hat, unsigned count, a_stream *stream);

/* GaussSampler: a secret polynomial with coefficients below CDT_ROWS in magnitude. */
void sample_gauss(int8_t f[N], const uint8_t seed[SEED_BYTES], unsigned nonce);

/* checkS and checkE: 1 if the H largest magnitudes of a sampled f sum to at most L, else 0. */
int is_small(const int8_t f[N]);

/* ySampler: a secret polynomial, uniform in [-B, B]. */
void sample_y(poly *y, const uint8_t seed[SEED_BYTES], unsigned nonce);

/* Enc's first stream always begins with the same block, which `prepared` has absorbed once. */
void prepare_challenges(shake128incctx *prepared);

/* Enc: the challenge that a public hash stands for. */
void encode_challenge(challenge *c, const uint8_t c_hash[C_HASH_BYTES],
                      const shake128incctx *prepared);

/* v_i = a_i y, centred, and H: the hash of their high bits, then mu and g. */
void commit(uint8_t c_hash[C_HASH_BYTES], poly v[K], const poly a_hat[K], const poly *y,
            const uint8_t mu[DIGEST_BYTES], const uint8_t g[DIGEST_BYTES]);

/* sample_kernels.S. Both counts are positive multiples of 4. */

/* Turns each three bytes into a candidate for y, in [-B, B + 1]. Returns 1 if any is B + 1, else 0.
 * The words may be the last three quarters of the candidates' own array. */
int unpack_candidates(int32_t *candidates, const uint32_t *words, unsigned count);

/* Turns each CDT_LIMBS words into a Gaussian coefficient. */
void gauss_from_words(int8_t *f, const uint32_t *words, unsigned count);

#endif
