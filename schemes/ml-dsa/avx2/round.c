/* SPDX-License-Identifier: MIT */
#include "round.h"

#include "pqrig_bounds.h"
#include "vector.h"

/* 2 GAMMA2 is ODD_PART 2^EVEN_BITS, and a 16-bit multiplication divides by ODD_PART. That is exact:
 * dividends are under 2^(24 - EVEN_BITS), and ODD_PART is under 2^(PRECISION - 24 + EVEN_BITS). */
#define EVEN_BITS  __builtin_ctz(2 * GAMMA2)
#define ODD_PART   (2 * GAMMA2 >> EVEN_BITS)
#define PRECISION  (W1_RANGE == 44 ? 22 : 25)
#define RECIPROCAL ((1 << PRECISION) / ODD_PART + 1)

/* A negative lane is the larger of the two when read as unsigned. */
INLINE vector mod_q(vector r) {
    return _mm256_min_epu32(r, add(r, splat(Q)));
}

/* The nearest multiple of 2 GAMMA2 to r in [0, Q), as a factor in [0, W1_RANGE]. */
INLINE vector quotient(vector r) {
    const vector dividend = _mm256_srli_epi32(add(r, splat(GAMMA2 - 1)), EVEN_BITS);
    return _mm256_srli_epi32(_mm256_mulhi_epu16(dividend, splat(RECIPROCAL)), PRECISION - 16);
}

INLINE vector wraps(vector factor) {
    return _mm256_cmpeq_epi32(factor, splat(W1_RANGE));
}

INLINE vector high_part(vector r) {
    const vector factor = quotient(mod_q(r));
    return _mm256_andnot_si256(wraps(factor), factor);
}

void power2round(poly *r1, poly *r0, const poly *r) {
    PQRIG_ASSERT_ABS_LT(r->at, N, 0.9 * Q);
    for (unsigned i = 0; i < VECTORS; i++) {
        const vector x = mod_q(load(r, i));
        const vector high = _mm256_srli_epi32(add(x, splat((1 << (D - 1)) - 1)), D);
        store(r1, i, high);
        store(r0, i, subtract(x, _mm256_slli_epi32(high, D)));
    }
    PQRIG_ASSERT_RANGE(r1->at, N, 0, (1 << T1_BITS) - 1);
    PQRIG_ASSERT_RANGE(r0->at, N, 1 - (1 << (D - 1)), 1 << (D - 1));
}

void high_bits(poly *r1, const poly *r) {
    PQRIG_ASSERT_ABS_LT(r->at, N, 0.9 * Q);
    UNROLL
    for (unsigned i = 0; i < VECTORS; i++)
        store(r1, i, high_part(load(r, i)));
    PQRIG_ASSERT_RANGE(r1->at, N, 0, W1_RANGE - 1);
}

void low_bits(poly *r0, const poly *r) {
    PQRIG_ASSERT_ABS_LT(r->at, N, 0.9 * Q);
    UNROLL
    for (unsigned i = 0; i < VECTORS; i++) {
        const vector x = mod_q(load(r, i)), factor = quotient(x);
        const vector multiple =
            _mm256_slli_epi32(_mm256_mullo_epi16(factor, splat(ODD_PART)), EVEN_BITS);
        store(r0, i, add(subtract(x, multiple), wraps(factor)));
    }
    PQRIG_ASSERT_ABS_LE(r0->at, N, GAMMA2);
}

void make_hint(hint *h, const poly *z, const poly *r) {
    PQRIG_ASSERT_ABS_LT(r->at, N, 0.9 * Q);
    uint8_t *bytes = (uint8_t *)h->words;
    for (unsigned i = 0; i < VECTORS; i++) {
        const vector before = load(r, i), after = add(before, load(z, i));
        PQRIG_ASSERT_ABS_LT((__v8si)after, LANES, 0.9 * Q);
        bytes[i] = (uint8_t)~sign_bits(_mm256_cmpeq_epi32(high_part(before), high_part(after)));
    }
}
