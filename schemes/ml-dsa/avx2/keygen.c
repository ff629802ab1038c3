/* SPDX-License-Identifier: MIT */
/* ML-DSA.KeyGen_internal, with the samplers of sample.h. */
#include "crypto_declassify.h"
#include "encode.h"
#include "hash.h"
#include "ntt.h"
#include "round.h"
#include "sample.h"

void keygen_internal(uint8_t pk[PK_BYTES], uint8_t sk[SK_BYTES], const uint8_t xi[SEED_BYTES]) {
    uint8_t rho_prime[DIGEST_BYTES];
    derive_key_seeds(pk, sk, rho_prime, xi);

    poly s[IN_BATCHES(L + K)], *s1_hat = s, *s2 = s + L;
    for (unsigned first = 0; first < L + K; first += WAYS)
        expand_s(&s[first], rho_prime, first);
    for (unsigned j = 0; j < L + K; j++)
        encode_s(sk + SK_S1(j), &s[j]);
    for (unsigned j = 0; j < L; j++)
        ntt(&s1_hat[j], &s[j]);

    row_sampler matrix;
    start_rows(&matrix);
    for (unsigned i = 0; i < K; i++) {
        poly t, t1;
        dot_product(&t, next_row(&matrix, expand_a, pk + PK_RHO), s1_hat, L);
        inverse_ntt(&t);
        poly_add(&t, &s2[i]);
        power2round(&t1, &t, &t);
        encode_t1(pk + PK_T1(i), &t1);
        encode_t0(sk + SK_T0(i), &t);
    }
    crypto_declassify(pk, PK_BYTES); /* the public key */
    hash_public_key(sk + SK_TR, pk);
}
