/* SPDX-License-Identifier: MIT */
#include "sample.h"
#include "xof.h"

void hash_commitment(uint8_t c_hash[C_HASH_BYTES], const poly v[K], const uint8_t mu[DIGEST_BYTES],
                     const uint8_t g[DIGEST_BYTES]) {
    uint8_t high[N];
    xof_state state;

    xof_init(&state);
    for (unsigned i = 0; i < K; i++) {
        poly_high_bits(high, &v[i]);
        xof_absorb(&state, high, N);
    }
    xof_absorb(&state, mu, DIGEST_BYTES);
    xof_absorb(&state, g, DIGEST_BYTES);
    xof_finalize(&state);
    xof_squeeze(c_hash, C_HASH_BYTES, &state);
}
