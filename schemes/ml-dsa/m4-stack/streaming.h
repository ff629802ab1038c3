/* SPDX-License-Identifier: MIT */
/* The commitment hash, taking w1 a polynomial at a time. */
#ifndef ML_DSA_STREAMING_H
#define ML_DSA_STREAMING_H

#include "crypto_declassify.h"
#include "encode.h"
#include "fips202.h"

static inline void start_commitment(shake256incctx *h, const uint8_t mu[DIGEST_BYTES]) {
    shake256_inc_init(h);
    shake256_inc_absorb(h, mu, DIGEST_BYTES);
}

/* Overwrites w1. */
static inline void absorb_w1(shake256incctx *h, poly *w1) {
    encode_w1((uint8_t *)w1, w1);
    shake256_inc_absorb(h, (const uint8_t *)w1, ENCODED(W1_BITS));
}

static inline void finish_commitment(uint8_t c_tilde[C_TILDE_BYTES], shake256incctx *h) {
    shake256_inc_finalize(h);
    shake256_inc_squeeze(c_tilde, C_TILDE_BYTES, h);
    crypto_declassify(c_tilde, C_TILDE_BYTES); /* as in hash_commitment */
}

#endif
