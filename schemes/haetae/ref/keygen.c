/* SPDX-License-Identifier: MIT */
/* Key generation: b = a + G s1 + e, for the first short s1 and e whose score is low enough. */
#include <string.h>

#include "api.h"
#include "crypto_declassify.h"
#include "fips202.h"
#include "pack.h"
#include "pqrig_ct.h"
#include "randombytes.h"
#include "reduce.h"
#include "sample.h"
#include "score.h"

static int is_acceptable(const short_poly s[SECRET_POLYS]) {
    uint32_t energy[N];
    key_spectrum(energy, s);
    uint32_t rejected = pqrig_exceeds(key_score(energy), KEY_BOUND);
    crypto_declassify(&rejected, sizeof rejected); /* a rejected key is thrown away */
    return !rejected;
}

static void transform_s1(poly s1_hat[L - 1], const short_poly s1[L - 1]) {
    for (unsigned j = 0; j < L - 1; j++) {
        for (unsigned n = 0; n < N; n++)
            s1_hat[j].at[n] = s1[j].at[n];
        poly_ntt(&s1_hat[j]);
    }
}

/* One polynomial of G s1, given a row of (a, G). */
static void multiply_row(poly *product, const residues row[L], const poly s1_hat[L - 1]) {
    poly_dot(product, row + 1, s1_hat, L - 1);
    poly_inverse_ntt(product);
}

#if D
/* Splits b as 2 b1 + b0, with b1 even where b is odd, and turns e into s2 = e - b0. */
static void split_b(poly b1[K], short_poly s[SECRET_POLYS], const residues matrix[K * L]) {
    poly s1_hat[L - 1];
    transform_s1(s1_hat, s);
    for (unsigned i = 0; i < K; i++) {
        const residues *row = &matrix[L * i];
        int8_t *restrict e = s[L - 1 + i].at;
        multiply_row(&b1[i], row, s1_hat);
        for (unsigned n = 0; n < N; n++) {
            const int32_t b = mod_q(row[0].at[n] + b1[i].at[n] + e[n]);
            const int32_t b0 = (b & 1) - (b & b << 1 & 2); /* 0, 1, 0, -1 */
            b1[i].at[n] = (b - b0) >> 1;
            e[n] = (int8_t)(e[n] - b0);
        }
    }
}

/* s2 depends on b, so every try needs the whole product. */
static void find_key(uint8_t *pk, short_poly s[SECRET_POLYS], const uint8_t *sigma) {
    residues matrix[K * L];
    poly b1[K];
    uint16_t nonce = 0;
    sample_rows(matrix, pk, 0, K);
    do {
        sample_ternary(s, sigma, nonce);
        nonce += SECRET_POLYS;
        split_b(b1, s, matrix);
    } while (!is_acceptable(s));
    for (unsigned i = 0; i < K; i++)
        pack(pk + PK_B(i), &b1[i], B_BITS);
}
#else
static void write_b(uint8_t *pk, const short_poly s[SECRET_POLYS]) {
    poly s1_hat[L - 1];
    transform_s1(s1_hat, s);
    for (unsigned i = 0; i < K; i++) {
        residues row[L];
        poly b;
        sample_rows(row, pk, i, 1);
        multiply_row(&b, row, s1_hat);
        for (unsigned n = 0; n < N; n++)
            b.at[n] = centred(-2 * (b.at[n] + s[L - 1 + i].at[n]));
        poly_ntt(&b);
        for (unsigned n = 0; n < N; n++)
            b.at[n] = mod_q(b.at[n]);
        pack(pk + PK_B(i), &b, B_BITS);
    }
}

/* s2 is e, so only the last try needs b. */
static void find_key(uint8_t *pk, short_poly s[SECRET_POLYS], const uint8_t *sigma) {
    uint16_t nonce = 0;
    do {
        sample_ternary(s, sigma, nonce);
        nonce += SECRET_POLYS;
    } while (!is_acceptable(s));
    write_b(pk, s);
}
#endif

static void write_secrets(uint8_t *sk, const short_poly s[SECRET_POLYS]) {
    for (unsigned i = 0; i < SECRET_POLYS; i++) {
        const int32_t bound = i < L - 1 ? 1 : 1 + D;
        poly f;
        for (unsigned n = 0; n < N; n++)
            f.at[n] = bound - s[i].at[n];
        if (i < L - 1)
            pack(sk + SK_S1(i), &f, S1_BITS);
        else
            pack(sk + SK_S2(i - (L - 1)), &f, S2_BITS);
    }
}

int crypto_sign_keypair(uint8_t *pk, uint8_t *sk) {
    uint8_t xi[SEED_BYTES];
    struct {
        uint8_t rho[SEED_BYTES], sigma[LONG_SEED_BYTES], key[SEED_BYTES];
    } seeds;
    if (randombytes(xi, sizeof xi) != 0)
        return -1;
    shake256((uint8_t *)&seeds, sizeof seeds, xi, sizeof xi);
    memcpy(pk, seeds.rho, SEED_BYTES);
    crypto_declassify(pk, SEED_BYTES); /* part of the public key */

    short_poly s[SECRET_POLYS];
    find_key(pk, s, seeds.sigma);
    crypto_declassify(pk, PK_BYTES); /* the public key */

    memcpy(sk, pk, PK_BYTES);
    write_secrets(sk, s);
    memcpy(sk + SK_KEY, seeds.key, SEED_BYTES);
    return 0;
}
