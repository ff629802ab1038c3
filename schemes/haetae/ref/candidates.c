/* SPDX-License-Identifier: MIT */
#include "candidates.h"

#include "api.h"
#include "exp_steps.h"
#include "pqrig_bounds.h"
#include "pqrig_byte_order.h"
#include "pqrig_ct.h"
#include "tables.h"

/* The number of entries below g. It reads them all. */
static uint32_t sample_table(uint32_t g) {
    uint32_t x = 0;
    for (unsigned i = 0; i < CDT_ENTRIES; i++)
        x += (cdt[i] - g) >> 31;
    return x;
}

/* round(round(p e / 2^48) / 2^shift), in halves of 24 bits. In: |p| <= 2^48, e < 2^47. */
static int64_t scaled_product(int64_t p, int64_t e, unsigned shift) {
    PQRIG_ASSERT_ABS_LE(&p, 1, INT64_C(1) << 48);
    PQRIG_ASSERT_RANGE(&e, 1, 0, (INT64_C(1) << EXPONENT_BITS) - 1);
    const int32_t p1 = (int32_t)(p >> 24), p0 = p & 0xffffff;
    const int32_t e1 = (int32_t)(e >> 24), e0 = e & 0xffffff;
    const int64_t low = (int64_t)p0 * e0 + (INT64_C(1) << 47);
    const int64_t middle = (low >> 24) + (int64_t)p0 * e1 + (int64_t)p1 * e0;
    const int64_t high = (middle >> 24) + (int64_t)p1 * e1;
    return (high + (1 << shift >> 1)) >> shift;
}

static uint64_t exp_minus(uint64_t e) {
    int64_t p = EXP_START;
#define STEP(shift, c) p = scaled_product(p, (int64_t)e, shift) + (c);
    EXP_STEPS(STEP)
    return (uint64_t)p;
}

static uint32_t try_candidate(candidate *out, const uint8_t bytes[CANDIDATE_BYTES]) {
    const uint64_t first = (uint64_t)load_le32(bytes + 4) << 32 | load_le32(bytes);
    const uint32_t x = sample_table(first & 0xffff);
    const uint64_t v = first >> 16, odd = v & 1;
    const fixed y = {{load_le32(bytes + 8), load_le32(bytes + 12), bytes[16] | x << 8}};
    const fixed r = fixed_round(y, 16);
    *out = (candidate){r.limb[0], r.limb[1], fixed_square(y)};
    PQRIG_ASSERT(out->high < 1u << (63 - 32) && out->square.limb[2] < 1u << (81 - 64));

    /* With y = Y / 2^72, e / 2^48 is (y^2 - x^2) / (2 16^2), which is below 0.26. */
    const fixed x_squared = {{0, 0, x * x << (68 - 64)}};
    const uint64_t e = fixed_low_bits(fixed_round(fixed_subtract(out->square, x_squared), 29));
    /* Zero would come with both signs, so it is kept half as often. */
    return pqrig_exceeds(exp_minus(e), v - odd) & pqrig_exceeds(fixed_low_bits(r) | odd, 0);
}

uint32_t try_candidates(candidate out[CANDIDATES],
                        const uint8_t bytes[CANDIDATES * CANDIDATE_BYTES]) {
    uint32_t accepted = 0;
    for (unsigned i = 0; i < CANDIDATES; i++)
        accepted |= try_candidate(&out[i], bytes + CANDIDATE_BYTES * i) << i;
    return accepted;
}

int haetae_table_sampler(uint16_t x[HAETAE_BATCH], const uint16_t g[HAETAE_BATCH]) {
    for (unsigned i = 0; i < HAETAE_BATCH; i++)
        x[i] = (uint16_t)sample_table(g[i]);
    return 0;
}

int haetae_exp(uint64_t p[HAETAE_BATCH], const uint64_t e[HAETAE_BATCH]) {
    for (unsigned i = 0; i < HAETAE_BATCH; i++)
        p[i] = exp_minus(e[i] & ((UINT64_C(1) << EXPONENT_BITS) - 1));
    return 0;
}
