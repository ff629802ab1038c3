/* SPDX-License-Identifier: MIT */
/* The Gaussian sampler, and the test that its output must pass. Both scan everything, always. */
#include "pack.h"
#include "pqrig_bounds.h"
#include "pqrig_ct.h"
#include "sample.h"
#include "tables.h"
#include "xof.h"

#define SAMPLE_BYTES (4 * CDT_LIMBS)

/* The magnitude is the number of rows that the random value is not below, and the spare bit of the
 * first word is the sign.
 *
 * The known-answer files fix a comparison that adds each borrow where a true one would subtract
 * it. So it is not monotonic in the row, and rows must be counted, not searched. No difference
 * overflows, as no limb of the table is zero. */
static int8_t gauss_coefficient(const uint8_t bytes[SAMPLE_BYTES]) {
    uint32_t limbs[CDT_LIMBS];
    for (unsigned l = 0; l < CDT_LIMBS; l++)
        limbs[l] = load_32(bytes + 4 * l) & 0x7fffffff;

    int32_t count = 0;
    for (unsigned row = 1; row < CDT_ROWS; row++) {
        uint32_t below = 0;
        for (unsigned l = CDT_LIMBS; l-- > 0;)
            below = (limbs[l] - gauss_cdt[row][l] + below) >> 31;
        count += (int32_t)(1 - below);
    }
    const int32_t negate = pqrig_negative_mask((int32_t)load_32(bytes));
    return (int8_t)((count ^ negate) - negate);
}

void sample_gauss(int8_t f[N], const uint8_t seed[SEED_BYTES], unsigned nonce) {
    uint8_t bytes[GAUSS_CHUNK * SAMPLE_BYTES];
    for (unsigned chunk = 0; chunk < N / GAUSS_CHUNK; chunk++) {
        cxof(bytes, sizeof bytes, stream_tag(nonce, chunk), seed, SEED_BYTES);
        for (unsigned j = 0; j < GAUSS_CHUNK; j++)
            f[chunk * GAUSS_CHUNK + j] = gauss_coefficient(bytes + j * SAMPLE_BYTES);
    }
    PQRIG_ASSERT_ABS_LT(f, N, CDT_ROWS);
}

/* No sorting is needed: of the H largest magnitudes, min(H, number of magnitudes above t) are above
 * t, and the sum of that over all t >= 0 is their sum. */
int is_small(const int8_t f[N]) {
    PQRIG_ASSERT_ABS_LT(f, N, CDT_ROWS);
    uint8_t magnitudes[N];
    for (unsigned j = 0; j < N; j++)
        magnitudes[j] = (uint8_t)pqrig_abs(f[j]);

    int32_t sum = 0;
    for (unsigned t = 0; t < CDT_ROWS - 1; t++) {
        uint16_t above = 0;
        for (unsigned j = 0; j < N; j++)
            above += (uint8_t)(t - magnitudes[j]) >> 7;
        sum += H + ((above - H) & pqrig_negative_mask(above - H));
    }
    return 1 + pqrig_negative_mask(L - sum);
}
