/* SPDX-License-Identifier: MIT */
/* Verification: a_i z - t_i c = a_i y - e_i c has the high bits that the signer committed to.
 * Everything here is public. t_i is as wide as Q, so t_i c costs less by transform than as a sum of
 * shifted copies. */
#include <string.h>

#include "api.h"
#include "pack.h"
#include "sample.h"

int crypto_sign_verify(const uint8_t *sig, size_t siglen, const uint8_t *m, size_t mlen,
                       const uint8_t *pk) {
    if (siglen != CRYPTO_BYTES)
        return -1;
    poly z;
    unpack_z(&z, sig);
    if (z_is_rejected(&z))
        return -1;

    uint8_t mu[DIGEST_BYTES], g[DIGEST_BYTES];
    const shake_job digests[] = {
        {g, sizeof g, pk, K * T_BYTES, XOF_RATE, SHAKE_NO_TAG},
        {mu, sizeof mu, m, mlen, XOF_RATE, SHAKE_NO_TAG},
    };
    public_polys a;
    gen_a(&a, pk + PK_SEED_A, digests, 2);

    challenge c;
    poly minus_c = {0};
    encode_challenge(&c, sig + SIG_C_HASH);
    for (unsigned i = 0; i < H; i++)
        minus_c.coeffs[c.position[i]] = -c.sign[i];
    poly_ntt_scaled(&minus_c, &minus_c);
    poly_ntt_scaled(&z, &z);

    poly *w = a.a_hat;
    for (unsigned i = 0; i < K; i++) {
        poly t;
        unpack_t(&t, pk + i * T_BYTES);
        poly_ntt(&t, &t);
        poly_multiply_add(&w[i], &a.a_hat[i], &z, &t, &minus_c);
    }

    uint8_t c_hash[C_HASH_BYTES];
    hash_commitment(c_hash, w, mu, g);
    return memcmp(c_hash, sig + SIG_C_HASH, sizeof c_hash) == 0 ? 0 : -1;
}
