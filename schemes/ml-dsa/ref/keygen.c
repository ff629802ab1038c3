/* SPDX-License-Identifier: MIT */
/* ML-DSA.KeyGen_internal, algorithm 6, a row of A at a time. */
#include "crypto_declassify.h"
#include "encode.h"
#include "hash.h"
#include "ntt.h"
#include "round.h"
#include "sample.h"

void keygen_internal(uint8_t pk[PK_BYTES], uint8_t sk[SK_BYTES], const uint8_t xi[SEED_BYTES]) {
    uint8_t rho_prime[DIGEST_BYTES];
    derive_key_seeds(pk, sk, rho_prime, xi);

    poly s1_hat[L];
    for (unsigned j = 0; j < L; j++) {
        poly s1;
        expand_s(&s1, rho_prime, j);
        encode_s(sk + SK_S1(j), &s1);
        ntt(&s1_hat[j], &s1);
    }

    for (unsigned i = 0; i < K; i++) {
        poly a_hat[L], s2, t, t1, t0;
        for (unsigned j = 0; j < L; j++)
            expand_a(&a_hat[j], pk + PK_RHO, i, j);
        expand_s(&s2, rho_prime, L + i);
        encode_s(sk + SK_S2(i), &s2);

        dot_product(&t, a_hat, s1_hat, L);
        inverse_ntt(&t);
        poly_add(&t, &s2);
        power2round(&t1, &t0, &t);
        encode_t1(pk + PK_T1(i), &t1);
        encode_t0(sk + SK_T0(i), &t0);
    }
    crypto_declassify(pk, PK_BYTES); /* the public key */
    hash_public_key(sk + SK_TR, pk);
}
