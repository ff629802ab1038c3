/* SPDX-License-Identifier: MIT */
/* A vector of fields of `bits` each is `bits` bytes. */
#include "encode.h"

#include <string.h>

#include "pqrig_bounds.h"
#include "vector.h"

#define HALF_BYTES 16 /* of a vector */

/* Writes all eight fields, and up to HALF_BYTES zeros behind them. */
INLINE void store_fields(uint8_t *out, vector fields, int bits) {
    const vector pairs = _mm256_or_si256(_mm256_blend_epi32(fields, _mm256_setzero_si256(), 0xaa),
                                         _mm256_slli_epi64(_mm256_srli_epi64(fields, 32), bits));
    const vector overflow = _mm256_setr_epi64x(0, 64 - 2 * bits, 0, 64 - 2 * bits);
    const vector fours = _mm256_or_si256(_mm256_srlv_epi64(pairs, overflow),
                                         _mm256_slli_epi64(_mm256_srli_si256(pairs, 8), 2 * bits));
    const __m128i low = _mm256_castsi256_si128(fours), high = _mm256_extracti128_si256(fours, 1);
    if (bits % 2 == 0) {
        _mm_storeu_si128((__m128i *)out, low);
        _mm_storeu_si128((__m128i *)(out + bits / 2), high);
    } else { /* the halves meet within a byte; bits is under 16 */
        const __m128i rest = _mm_srli_epi64(high, 64 - 4 * bits);
        const __m128i first = _mm_or_si128(low, _mm_slli_epi64(high, 4 * bits));
        _mm_storeu_si128((__m128i *)out, _mm_unpacklo_epi64(first, rest));
    }
}

/* SimpleBitPack if b is 0, else BitPack, which writes b - w. */
INLINE void bit_pack(uint8_t *out, const poly *w, int bits, int32_t b) {
    uint8_t padded[ENCODED(Z_BITS) + HALF_BYTES];
    for (unsigned i = 0; i < VECTORS; i++)
        store_fields(padded + bits * i, b ? subtract(splat(b), load(w, i)) : load(w, i), bits);
    memcpy(out, padded, ENCODED(bits));
}

/* Loads end where the fields do, so nothing past a key or signature is read. Fields of under 16
 * bits therefore need HALF_BYTES before them, which every polynomial in a key has. */
INLINE vector load_fields(const uint8_t *in, int bits) {
    const int high = bits - HALF_BYTES, low = high < 0 ? high : 0;
    const vector bytes =
        _mm256_loadu2_m128i((const __m128i *)(in + high), (const __m128i *)(in + low));

#define BYTES_OF(k, base) (((k) * bits / 8 - (base)) * 0x01010101 + 0x03020100)
    const vector gather = _mm256_setr_epi32(BYTES_OF(0, low), BYTES_OF(1, low), BYTES_OF(2, low),
                                            BYTES_OF(3, low), BYTES_OF(4, high), BYTES_OF(5, high),
                                            BYTES_OF(6, high), BYTES_OF(7, high));
    const vector shifts = _mm256_setr_epi32(0, bits % 8, 2 * bits % 8, 3 * bits % 8, 4 * bits % 8,
                                            5 * bits % 8, 6 * bits % 8, 7 * bits % 8);
    return _mm256_and_si256(_mm256_srlv_epi32(_mm256_shuffle_epi8(bytes, gather), shifts),
                            splat((1 << bits) - 1));
}

INLINE void bit_unpack(poly *w, const uint8_t *in, int bits, int32_t b) {
    UNROLL
    for (unsigned i = 0; i < VECTORS; i++)
        store(w, i, subtract(splat(b), load_fields(in + bits * i, bits)));
}

void encode_t1(uint8_t out[ENCODED(T1_BITS)], const poly *t1) {
    PQRIG_ASSERT_RANGE(t1->at, N, 0, (1 << T1_BITS) - 1);
    bit_pack(out, t1, T1_BITS, 0);
}

void decode_scaled_t1(poly *t1, const uint8_t in[ENCODED(T1_BITS)]) {
    for (unsigned i = 0; i < VECTORS; i++)
        store(t1, i, _mm256_slli_epi32(load_fields(in + T1_BITS * i, T1_BITS), D));
    PQRIG_ASSERT_RANGE(t1->at, N, 0, Q - 1);
}

void encode_t0(uint8_t out[ENCODED(T0_BITS)], const poly *t0) {
    PQRIG_ASSERT_RANGE(t0->at, N, 1 - (1 << (D - 1)), 1 << (D - 1));
    bit_pack(out, t0, T0_BITS, 1 << (D - 1));
}

void decode_t0(poly *t0, const uint8_t in[ENCODED(T0_BITS)]) {
    bit_unpack(t0, in, T0_BITS, 1 << (D - 1));
    PQRIG_ASSERT_RANGE(t0->at, N, 1 - (1 << (D - 1)), 1 << (D - 1));
}

void encode_s(uint8_t out[ENCODED(S_BITS)], const poly *s) {
    PQRIG_ASSERT_ABS_LE(s->at, N, ETA);
    bit_pack(out, s, S_BITS, ETA);
}

void decode_s(poly *s, const uint8_t in[ENCODED(S_BITS)]) {
    bit_unpack(s, in, S_BITS, ETA);
    PQRIG_ASSERT_ABS_LE(s->at, N, ETA);
}

void encode_z(uint8_t out[ENCODED(Z_BITS)], const poly *z) {
    PQRIG_ASSERT_RANGE(z->at, N, 1 - GAMMA1, GAMMA1);
    bit_pack(out, z, Z_BITS, GAMMA1);
}

void decode_z(poly *z, const uint8_t in[ENCODED(Z_BITS)]) {
    bit_unpack(z, in, Z_BITS, GAMMA1);
    PQRIG_ASSERT_RANGE(z->at, N, 1 - GAMMA1, GAMMA1);
}

void encode_w1(uint8_t out[ENCODED(W1_BITS)], const poly *w1) {
    PQRIG_ASSERT_RANGE(w1->at, N, 0, W1_RANGE - 1);
    bit_pack(out, w1, W1_BITS, 0);
}
