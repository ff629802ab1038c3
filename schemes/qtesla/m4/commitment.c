/* SPDX-License-Identifier: MIT */
#include "pqrig_bounds.h"
#include "sample.h"
#include "xof.h"

void commit(uint8_t c_hash[C_HASH_BYTES], poly v[K], const poly a_hat[K], const poly *y,
            const uint8_t mu[DIGEST_BYTES], const uint8_t g[DIGEST_BYTES]) {
    /* The last v is written last, so until then it can hold the multiplier. */
    poly *multiplier = &v[K - 1];
    poly_ntt(multiplier, y);
    poly_make_multiplier(multiplier);
    PQRIG_ASSERT_ABS_LE(multiplier->coeffs, N, HALF_Q);

    _Alignas(4) uint8_t high[N];
    xof_state state;
    xof_init(&state);
    for (unsigned i = 0; i < K; i++) {
        poly_multiply(&v[i], high, &a_hat[i], multiplier);
        PQRIG_ASSERT_ABS_LE(v[i].coeffs, N, HALF_Q);
        xof_absorb(&state, high, N);
    }
    xof_absorb(&state, mu, DIGEST_BYTES);
    xof_absorb(&state, g, DIGEST_BYTES);
    xof_finalize(&state);
    xof_squeeze(c_hash, C_HASH_BYTES, &state);
}
