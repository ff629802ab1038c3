/* SPDX-License-Identifier: MIT */
/* Verification: a_i z - t_i c = a_i y - e_i c has the high bits that the signer committed to.
 * Everything here is public. */
#include <string.h>

#include "api.h"
#include "pack.h"
#include "sample.h"
#include "xof.h"

int crypto_sign_verify(const uint8_t *sig, size_t siglen, const uint8_t *m, size_t mlen,
                       const uint8_t *pk) {
    if (siglen != CRYPTO_BYTES)
        return -1;
    poly z, z_hat;
    unpack_z(&z, sig);
    if (z_is_rejected(&z))
        return -1;
    poly_ntt(&z_hat, &z);

    challenge c;
    poly w[K];
    encode_challenge(&c, sig + SIG_C_HASH);
    gen_a(w, pk + PK_SEED_A);
    for (unsigned i = 0; i < K; i++) {
        poly *t = &z; /* z is no longer needed */
        unpack_t(t, pk + i * T_BYTES);
        poly_multiply(&w[i], &w[i], &z_hat);
        poly_subtract_product(&w[i], t, &c);
    }

    uint8_t mu[DIGEST_BYTES], g[DIGEST_BYTES], c_hash[C_HASH_BYTES];
    xof(mu, sizeof mu, m, mlen);
    xof(g, sizeof g, pk, K * T_BYTES);
    hash_commitment(c_hash, w, mu, g);
    return memcmp(c_hash, sig + SIG_C_HASH, sizeof c_hash) == 0 ? 0 : -1;
}
