/* SPDX-License-Identifier: MIT */
/* ML-DSA.KeyGen_internal in little memory. Each row of A reads s1 back from the secret key. */
#include "crypto_declassify.h"
#include "encode.h"
#include "hash.h"
#include "narrow.h"
#include "ntt.h"
#include "round.h"
#include "sample.h"

/* Polynomial i of A s1. */
OWN_FRAME static void multiply_row(poly *product, const uint8_t sk[SK_BYTES], unsigned i) {
    narrow sum_hat = {0};
    for (unsigned j = 0; j < L; j++) {
        decode_s(product, sk + SK_S1(j));
        ntt(product, product);
        add_matrix_product(&sum_hat, sk + SK_RHO, i, j, product);
    }
    narrow_load(product, &sum_hat);
    inverse_ntt(product);
}

/* Adds s2 to polynomial i of A s1, and splits the sum between the keys. */
OWN_FRAME static void finish_row(uint8_t pk[PK_BYTES], uint8_t sk[SK_BYTES], poly *t, unsigned i) {
    poly other;
    decode_s(&other, sk + SK_S2(i));
    poly_add(t, &other);
    power2round(&other, t, t);
    encode_t1(pk + PK_T1(i), &other);
    encode_t0(sk + SK_T0(i), t);
}

void keygen_internal(uint8_t pk[PK_BYTES], uint8_t sk[SK_BYTES], const uint8_t xi[SEED_BYTES]) {
    uint8_t rho_prime[DIGEST_BYTES];
    poly work;
    derive_key_seeds(pk, sk, rho_prime, xi);
    for (unsigned index = 0; index < L + K; index++) {
        expand_s(&work, rho_prime, index);
        encode_s(sk + SK_S1(index), &work); /* s2 follows s1 */
    }
    for (unsigned i = 0; i < K; i++) {
        multiply_row(&work, sk, i);
        finish_row(pk, sk, &work, i);
    }
    crypto_declassify(pk, PK_BYTES); /* the public key */
    hash_public_key(sk + SK_TR, pk);
}
