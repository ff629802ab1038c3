/* SPDX-License-Identifier: MIT */
/* Verification: find the commitment from z1 and the hints, and see that it gives the challenge. */
#include <string.h>

#include "api.h"
#include "challenge.h"
#include "encoding.h"
#include "expanded.h"
#include "keys.h"
#include "pack.h"

/* Turns h into w1, the high parts of w; and u, which is w - 2 z2, into z2 as w1 gives it. */
static void apply_hints(poly *h, poly *u) {
    for (unsigned n = 0; n < N; n++) {
        const int32_t w1 = wrap_down(high_part(u->at[n]) + h->at[n], HIGH_MODULUS);
        const int32_t z2 = wrap_up((w1 << (ALPHA_BITS - 1)) - (u->at[n] >> 1), Q);
        h->at[n] = w1;
        u->at[n] = z2 > Q / 2 ? z2 - Q : z2;
    }
}

int crypto_sign_verify(const uint8_t *sig, size_t siglen, const uint8_t *m, size_t mlen,
                       const uint8_t *pk) {
    poly z1[L], h[K];
    if (siglen != CRYPTO_BYTES || !decode_signature(z1, h, sig))
        return -1;

    poly parity;
    unpack(&parity, sig, 1);
    for (unsigned n = 0; n < N; n++)
        parity.at[n] ^= z1[0].at[n];

    uint64_t norm = 0;
    for (unsigned j = 0; j < L; j++) {
        norm += poly_norm(&z1[j]);
        poly_ntt(&z1[j]);
    }
    public_matrix a;
    poly u[K];
    expand_public(&a, pk);
    for (unsigned i = 0; i < K; i++)
        multiply_public(&u[i], &a, i, z1);
    lift(u, &parity);

    for (unsigned i = 0; i < K; i++) {
        apply_hints(&h[i], &u[i]);
        norm += poly_norm(&u[i]);
    }
    if (norm > B2_SQUARED)
        return -1;

    uint8_t mu[MU_BYTES], c[CHALLENGE_BYTES];
    shake256incctx hash;
    hash_message(mu, pk, m, mlen);
    hash_commitment(&hash, h, &parity);
    draw_challenge(c, &hash, mu);
    return memcmp(c, sig, CHALLENGE_BYTES) == 0 ? 0 : -1;
}
