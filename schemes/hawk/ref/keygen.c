/* SPDX-License-Identifier: MIT */
/* Key generation draws seeds until one passes every test. The tests use no randomness, so their
 * order is free, and the cheap ones come first. Each verdict is public at once: a candidate that
 * fails is thrown away, and the one that is kept has passed them all. */
#include <string.h>

#include "api.h"
#include "compiler.h"
#include "crypto_declassify.h"
#include "encoding.h"
#include "fips202.h"
#include "gram.h"
#include "pqrig_ct.h"
#include "pqrig_wipe.h"
#include "q00.h"
#include "randombytes.h"
#include "sample.h"
#include "solve.h"

/* f and g must each be invertible modulo 2, and together not too short. */
static bool is_odd_and_long(const small_pair *fg) {
    int32_t odd = 1, norm = 0;
    for (size_t half = 0; half < 2; half++) {
        int8_t parity = 0;
        for (size_t i = 0; i < N; i++) {
            parity ^= fg->half[half][i];
            norm += fg->half[half][i] * fg->half[half][i];
        }
        odd &= parity;
    }
    return pqrig_declassify_nonzero((uint32_t)(odd & pqrig_negative_mask(MIN_FG_NORM - 1 - norm)));
}

/* An entry of the Gram matrix. It follows from the public key, or belongs to a candidate that is
 * thrown away. Returns whether its coefficients, from `first` on, are below 2^bits in size. */
static bool gram_entry(int32_t q[N], const spectrum_pair *a, const spectrum_pair *b, size_t first,
                       unsigned bits) {
    inner_product(q, a, b);
    crypto_declassify(q, N * sizeof *q);
    const int32_t most = (1 << bits) - 1;
    int32_t excess = 0;
    for (size_t i = first; i < N; i++)
        excess |= (most - q[i]) | (most + q[i]);
    return excess >= 0;
}

static NOINLINE bool make_q00(public_key *key, const small_pair *fg) {
    spectrum_pair column;
    _Alignas(VECTOR_ALIGNMENT) int32_t q[N];
    transform_pair(&column, fg);
    const bool fits = gram_entry(q, &column, &column, 1, Q00_BITS) && q[0] <= INT16_MAX;
    for (size_t i = 0; i < N / 2; i++)
        key->q00[i] = (int16_t)q[i];
    PQRIG_WIPE(column);
    return fits;
}

static NOINLINE bool make_q01(public_key *key, const small_pair *fg, const small_pair *FG) {
    spectrum_pair columns[2];
    _Alignas(VECTOR_ALIGNMENT) int32_t q[N];
    transform_pair(&columns[0], fg);
    transform_pair(&columns[1], FG);
    const bool fits = gram_entry(q, &columns[1], &columns[1], 1, Q11_BITS) &&
                      gram_entry(q, &columns[1], &columns[0], 0, Q01_BITS);
    for (size_t i = 0; i < N; i++)
        key->q01[i] = (int16_t)q[i];
    PQRIG_WIPE(columns);
    return fits;
}

/* The verifier divides by q00 modulo both primes. */
static NOINLINE bool is_invertible(const int16_t q00[N / 2]) {
    _Alignas(VECTOR_ALIGNMENT) int32_t values[N / 2];
    for (size_t prime = 0; prime < 2; prime++) {
        transform_q00(values, q00, &moduli[prime]);
        for (size_t i = 0; i < N / 2; i++)
            if (values[i] == 0)
                return false;
    }
    return true;
}

/* The constant term of 1 / q00 governs the error in the verifier's s0. It is the mean of the
 * spectrum, taken by halves as the inverse FFT would. */
static NOINLINE bool has_small_inverse(const int16_t q00[N / 2]) {
    fixed z[N], *inverse = z + N / 2;
    fft64_of_q00(z, q00, 32);
    for (size_t i = 0; i < N / 2; i++)
        inverse[i] = FIXED_ONE;
    if (fixed_divide(inverse, z, N / 2))
        return false;
    for (size_t count = N / 4; count > 0; count /= 2)
        for (size_t i = 0; i < count; i++)
            inverse[i] = fixed_halve(inverse[2 * i] + inverse[2 * i + 1]);
    return (int64_t)inverse[0] <= (int64_t)(FIXED_ONE / Q00_INVERSE_BOUND);
}

int crypto_sign_keypair(uint8_t *pk, uint8_t *sk) {
    small_pair fg, FG;
    public_key key;
    do {
        randombytes(sk, SEED_BYTES);
        expand_fg(&fg, sk);
    } while (!(is_odd_and_long(&fg) && make_q00(&key, &fg) && is_invertible(key.q00) &&
               has_small_inverse(key.q00) && solve_ntru(&FG, &fg, key.q00) &&
               make_q01(&key, &fg, &FG) && encode_public_key(pk, &key)));

    binary_pair parities;
    reduce_modulo_2(&parities, &FG);
    memcpy(sk + SK_F, &parities, sizeof parities);
    shake256(sk + SK_PK_HASH, PK_HASH_BYTES, pk, PK_BYTES);
    PQRIG_WIPE(fg);
    PQRIG_WIPE(FG);
    PQRIG_WIPE(parities);
    return 0;
}
