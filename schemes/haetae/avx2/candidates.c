/* SPDX-License-Identifier: MIT */
#include "candidates.h"

#include "api.h"
#include "exp_steps.h"
#include "gauss.h"
#include "pqrig_bounds.h"
#include "vector_tables.h"

#define LIMB_BITS 26 /* Y has two such limbs, and a top one of 27 bits that ends in x */
#define LIMB_MASK ((1 << LIMB_BITS) - 1)
#define X_SHIFT   (72 - 2 * LIMB_BITS)

/* Replaces 32 values g by the number of entries below each. Comparisons are signed, so both sides
 * have their top bits flipped. */
INLINE void sample_table(u16x16 g[2]) {
    const i16x16 flipped[2] = {(i16x16)(g[0] ^ 0x8000), (i16x16)(g[1] ^ 0x8000)};
    i16x16 x[2] = {{0}};
    UNROLLED for (unsigned i = 0; i < CDT_ENTRIES; i++) {
        const i16x16 entry = (i16x16)splat((int32_t)cdt_pairs[i]);
        x[0] -= flipped[0] > entry;
        x[1] -= flipped[1] > entry;
    }
    g[0] = (u16x16)x[0];
    g[1] = (u16x16)x[1];
}

/* One step of Horner's rule, on magnitudes, since there is no signed shift. Where c is positive the
 * product was negative, and its ties go the other way. With p = 2^32 p1 + p0 and e = 2^16 e1 + e0,
 * no sum reaches 2^64. */
INLINE u64x4 exp_step(u64x4 p, u64x4 e, unsigned shift, int64_t c) {
    const uint64_t halves = (UINT64_C(1) << 47) + (UINT64_C(1) << shift >> 1 << 48);
    const uint64_t rounding = c < 0 ? halves : (UINT64_C(1) << (48 + shift)) - 1 - halves;
    const u64x4 p1 = p >> 32, e0 = e & 0xffff, e1 = e >> 16;
    const u64x4 low = unsigned_product(p, e0) + rounding;
    const u64x4 middle = (low >> 16) + unsigned_product(p, e1) + unsigned_product(p1, e << 16);
    return (uint64_t)(c < 0 ? -c : c) - (((middle >> 32) + unsigned_product(p1, e1)) >> shift);
}

/* Four vectors take each step together, so that one's latency hides behind the others. */
#define EXP_VECTORS 4

static void exp_minus(u64x4 out[EXP_VECTORS], const u64x4 e[EXP_VECTORS]) {
    u64x4 p[EXP_VECTORS];
    UNROLLED for (unsigned i = 0; i < EXP_VECTORS; i++) {
        p[i] = (u64x4){0} + (uint64_t)-EXP_START;
    }
#define STEP(shift, c)                                                                             \
    UNROLLED for (unsigned i = 0; i < EXP_VECTORS; i++) {                                          \
        p[i] = exp_step(p[i], e[i], shift, c);                                                     \
    }
    EXP_STEPS(STEP)
    UNROLLED for (unsigned i = 0; i < EXP_VECTORS; i++) {
        out[i] = p[i];
    }
}

/* Eight bytes of each stream, from byte `offset` of candidate i. Zeros follow the block's end. */
INLINE u64x4 field(const keccakx4_state *streams, u64x4 carried, unsigned i, unsigned offset) {
    const unsigned at = 8 - CARRIED_BYTES + CANDIDATE_BYTES * i + offset; /* from `carried` */
    const unsigned word = at / 8, shift = at % 8 * 8;
    const u64x4 first = word == 0 ? carried : stream_word(streams, word - 1);
    if (shift == 0 || word == SHAKE256_RATE / 8)
        return first >> shift;
    return first >> shift | stream_word(streams, word) << (64 - shift);
}

/* Squares Y = 2^72 x + u, and returns the exponent e. */
INLINE u64x4 square(candidates *out, unsigned i, u64x4 x, u64x4 u_low, u64x4 u_top) {
    const u64x4 a = u_low & LIMB_MASK, b = u_low >> LIMB_BITS & LIMB_MASK;
    const u64x4 c_fraction = u_low >> 2 * LIMB_BITS | u_top << (64 - 2 * LIMB_BITS);
    const u64x4 c_whole = x << X_SHIFT, c = c_whole + c_fraction;

    /* The columns of Y^2 are 26 bits apart, and bit 76 is two below the fourth. */
    u64x4 column = (unsigned_product(a, a) >> LIMB_BITS) + unsigned_product(a + a, b);
    column = (column >> LIMB_BITS) + unsigned_product(a + a, c) + unsigned_product(b, b);
    const u64x4 low = (column >> (LIMB_BITS - 2)) + unsigned_product(b << 3, c);
    out->square_low[i] = low;
    out->square_high[i] = unsigned_product(c, c);

    PQRIG_ASSERT_ABS_LT(out->square_low[i], WAYS, 0x1.13p55);
    PQRIG_ASSERT_ABS_LT(out->square_high[i], WAYS, 0x1.13p55);
    const u64x4 high_excess = unsigned_product(c_fraction, c + c_whole); /* c^2 - c_whole^2 */
    return ((low >> SQUARE_SPLIT) + high_excess + 1) >> 1;
}

void try_candidates(candidates *restrict out, const keccakx4_state *streams, const u64x4 *carried) {
    /* A 64-bit lane has room for the g of four candidates. */
    u64x4 v[CANDIDATES], e[CANDIDATES], p[CANDIDATES], table[2] = {{0}};
    UNROLLED for (unsigned i = 0; i < CANDIDATES; i++) {
        const u64x4 g_and_v = field(streams, *carried, i, 0);
        table[i / 4] |= (g_and_v & 0xffff) << 16 * (i % 4);
        v[i] = g_and_v >> 16;
    }
    sample_table((u16x16 *)table);

    UNROLLED for (unsigned i = 0; i < CANDIDATES; i++) {
        const u64x4 x = table[i / 4] >> 16 * (i % 4) & 0xffff;
        const u64x4 u_low = field(streams, *carried, i, 8);
        const u64x4 u_top = field(streams, *carried, i, 16) & 0xff;
        out->magnitude[i] = (((u_low >> 15) + 1) >> 1) + (u_top << 48 | x << 56);
        e[i] = square(out, i, x, u_low, u_top);
    }
    for (unsigned i = 0; i < CANDIDATES; i += EXP_VECTORS)
        exp_minus(p + i, e + i);

    UNROLLED for (unsigned i = 0; i < CANDIDATES; i++) {
        const u64x4 odd = v[i] & 1;
        out->accepted[i] = ((i64x4)(v[i] - odd) < (i64x4)p[i]) & ((out->magnitude[i] | odd) != 0);
    }
}

int haetae_table_sampler(uint16_t x[HAETAE_BATCH], const uint16_t g[HAETAE_BATCH]) {
    for (unsigned i = 0; i < HAETAE_BATCH; i += 32) {
        u16x16 values[2] = {(u16x16)_mm256_loadu_si256((const __m256i *)(g + i)),
                            (u16x16)_mm256_loadu_si256((const __m256i *)(g + i + 16))};
        sample_table(values);
        _mm256_storeu_si256((__m256i *)(x + i), (__m256i)values[0]);
        _mm256_storeu_si256((__m256i *)(x + i + 16), (__m256i)values[1]);
    }
    return 0;
}

int haetae_exp(uint64_t p[HAETAE_BATCH], const uint64_t e[HAETAE_BATCH]) {
    for (unsigned i = 0; i < HAETAE_BATCH; i += 4 * EXP_VECTORS) {
        u64x4 values[EXP_VECTORS];
        UNROLLED for (unsigned j = 0; j < EXP_VECTORS; j++) {
            values[j] = (u64x4)_mm256_loadu_si256((const __m256i *)(e + i) + j) &
                        ((UINT64_C(1) << EXPONENT_BITS) - 1);
        }
        exp_minus(values, values);
        UNROLLED for (unsigned j = 0; j < EXP_VECTORS; j++) {
            _mm256_storeu_si256((__m256i *)(p + i) + j, (__m256i)values[j]);
        }
    }
    return 0;
}
