/* SPDX-License-Identifier: MIT */
#include "draft.h"

#include <stdlib.h>
#include <string.h>

#include "fips202.h"
#include "hash.h"
#include "randombytes.h"
#include "verify.h"

poly multiply(const poly *a, const poly *b) {
    poly product = {{0}};
    for (size_t i = 0; i < N; i++)
        for (size_t j = 0; j < N && a->at[i] != 0; j++)
            product.at[(i + j) % N] += (i + j < N ? a->at[i] : -a->at[i]) * b->at[j];
    return product;
}

static poly subtract(poly a, const poly *b) {
    for (size_t i = 0; i < N; i++)
        a.at[i] -= b->at[i];
    return a;
}

static poly adjoint(const poly *a) {
    poly result = {{a->at[0]}};
    for (size_t i = 1; i < N; i++)
        result.at[i] = -a->at[N - i];
    return result;
}

int32_t draw_sign(void) {
    uint8_t byte;
    randombytes(&byte, 1);
    return byte % 2 ? -1 : 1;
}

void set_gram_matrix(draft *d, poly q00, poly q01) {
    d->q00 = q00;
    d->q01 = q01;
    d->gap = write_public_key(&d->pk, &q00, &q01);
}

void set_basis(draft *d, poly f, poly k) {
    d->f = f;
    d->k = k;
    const poly f_adjoint = adjoint(&f);
    poly q00 = multiply(&f, &f_adjoint);
    q00.at[0]++;
    set_gram_matrix(d, q00, subtract(multiply(&q00, &k), &f_adjoint));
}

void draw_class(draft *d, uint32_t seed) {
    uint8_t pk_hash[PK_HASH_BYTES], digest[DIGEST_BYTES];
    binary_pair h;
    case_seed_coins(seed);
    randombytes(d->salt, SALT_BYTES);
    shake256(pk_hash, PK_HASH_BYTES, d->pk.bytes, PK_BYTES);
    hash_message(digest, d->salt, 0, pk_hash);
    hash_to_class(&h, digest, d->salt);
    for (size_t i = 0; i < N; i++) {
        d->h0.at[i] = h.half[0][i / 32] >> i % 32 & 1;
        d->h1.at[i] = h.half[1][i / 32] >> i % 32 & 1;
    }
}

static poly shortest_like(poly a) {
    for (size_t i = 0; i < N; i++)
        a.at[i] = a.at[i] % 2 ? draw_sign() : 0;
    return a;
}

void draw_x(draft *d, uint32_t seed) {
    draw_class(d, seed);
    d->x1 = shortest_like(subtract(multiply(&d->k, &d->h1), &d->h0));
    d->x0 = shortest_like(subtract(multiply(&d->f, &d->x1), &d->h1));
}

bool set_w1(draft *d, size_t i, int32_t value) {
    const int32_t f = d->f.at[0], q00 = d->q00.at[0];
    const int32_t size = (f * abs(value) + q00 / 2) / q00;
    const int32_t x1 = value < 0 ? -size : size, x0 = f * x1 - value;
    if ((x0 - d->x0.at[i]) % 2 || (x1 - d->x1.at[i]) % 2)
        return false;
    d->x0.at[i] = x0;
    d->x1.at[i] = x1;
    return true;
}

void encode_x(draft *d) {
    d->w1 = subtract(multiply(&d->f, &d->x1), &d->x0);
    const poly shear = multiply(&d->k, &d->w1);
    d->w0 = subtract(d->x1, &shear);
    encode_w(d);
}

void encode_w(draft *d) {
    for (size_t i = 0; i < N; i++) {
        CASE_REQUIRE((d->h0.at[i] - d->w0.at[i]) % 2 == 0 && (d->h1.at[i] - d->w1.at[i]) % 2 == 0);
        d->s0.at[i] = (d->h0.at[i] - d->w0.at[i]) / 2;
        d->s1.at[i] = (d->h1.at[i] - d->w1.at[i]) / 2;
    }
    write_signature(&d->sig, d->salt, &d->s1);
}

int32_t leading_w1(const draft *d) {
    size_t i = 0;
    while (i < N - 1 && d->w1.at[i] == 0)
        i++;
    return d->w1.at[i];
}

int32_t x_norm(const draft *d) {
    int32_t norm = 0;
    for (size_t i = 0; i < N; i++)
        norm += d->x0.at[i] * d->x0.at[i] + d->x1.at[i] * d->x1.at[i];
    return norm;
}

bool rebuilds_s0(const draft *d) {
    public_key key;
    int16_t s0[N] = {0}, w1[N];
    int8_t h0[N];
    for (size_t i = 0; i < N; i++) {
        if (i < N / 2)
            key.q00[i] = (int16_t)d->q00.at[i];
        key.q01[i] = (int16_t)d->q01.at[i];
        w1[i] = (int16_t)d->w1.at[i];
        h0[i] = (int8_t)d->h0.at[i];
    }
    rebuild_s0(s0, &key, w1, h0);
    for (size_t i = 0; i < N; i++)
        if (s0[i] != d->s0.at[i])
            return false;
    return true;
}

static poly spectrum_of(poly a, size_t prime) {
    modp_ntt(a.at, LOG_N, &moduli[prime]);
    return a;
}

/* The sum of (u u* + w1 w1*) / q00, for u = q00 w0 + q01 w1, over half the roots. */
int32_t norm_residue(const draft *d, size_t prime) {
    const int64_t p = moduli[prime].p;
    const poly q00 = spectrum_of(d->q00, prime), q01 = spectrum_of(d->q01, prime);
    const poly w0 = spectrum_of(d->w0, prime), w1 = spectrum_of(d->w1, prime);
    int64_t numerator = 0, denominator = 1;
    for (size_t i = 0, j = N - 1; i < N / 2; i++, j--) {
        const int64_t q = q00.at[i];
        const int64_t u = (q * w0.at[i] + (int64_t)q01.at[i] * w1.at[i]) % p;
        const int64_t u_adjoint = (q * w0.at[j] + (int64_t)q01.at[j] * w1.at[j]) % p;
        const int64_t term = (u * u_adjoint + (int64_t)w1.at[i] * w1.at[j]) % p;
        numerator = (numerator * q + term * denominator) % p;
        denominator = denominator * q % p;
    }
    CASE_REQUIRE(denominator != 0);
    for (int64_t exponent = p - 2; exponent > 0; exponent /= 2) {
        if (exponent % 2)
            numerator = numerator * denominator % p;
        denominator = denominator * denominator % p;
    }
    return (int32_t)((numerator + p) % p);
}

int32_t least_divisor(const draft *d) {
    const unsigned scale = 29 - Q00_BITS;
    poly z = {{0}};
    for (size_t i = 1; i < N; i++)
        z.at[i] = d->q00.at[i] * (1 << scale);
    fft32(z.at);
    int32_t least = z.at[0];
    for (size_t i = 1; i < N / 2; i++)
        least = z.at[i] < least ? z.at[i] : least;
    return least + d->q00.at[0] * (1 << (scale - (LOG_N - 1)));
}
