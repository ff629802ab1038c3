/* SPDX-License-Identifier: MIT */
/* The streams that the samplers read: a seed, then two bytes that tell its polynomials apart. */
#ifndef ML_DSA_XOF_H
#define ML_DSA_XOF_H

#include "fips202.h"
#include "params.h"

/* The standard's G, which is SHAKE128. */
static inline void start_matrix_stream(shake128incctx *g, const uint8_t rho[SEED_BYTES],
                                       unsigned row, unsigned column) {
    const uint8_t suffix[2] = {(uint8_t)column, (uint8_t)row};
    shake128_inc_init(g);
    shake128_inc_absorb(g, rho, SEED_BYTES);
    shake128_inc_absorb(g, suffix, sizeof suffix);
    shake128_inc_finalize(g);
}

static inline void start_secret_stream(shake256incctx *h, const uint8_t seed[DIGEST_BYTES],
                                       unsigned index) {
    const uint8_t suffix[2] = {(uint8_t)index, (uint8_t)(index >> 8)};
    shake256_inc_init(h);
    shake256_inc_absorb(h, seed, DIGEST_BYTES);
    shake256_inc_absorb(h, suffix, sizeof suffix);
    shake256_inc_finalize(h);
}

#endif
