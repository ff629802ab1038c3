/* SPDX-License-Identifier: MIT */
/* The Gaussian sampler, and the test that its output must pass. Both scan everything, always. */
#include <arm_acle.h>
#include <string.h>

#include "pqrig_bounds.h"
#include "pqrig_ct.h"
#include "sample.h"
#include "xof.h"

#define EACH_BYTE 0x01010101u

void sample_gauss(int8_t f[N], const uint8_t seed[SEED_BYTES], unsigned nonce) {
    uint32_t words[GAUSS_CHUNK * CDT_LIMBS];
    for (unsigned chunk = 0; chunk < N / GAUSS_CHUNK; chunk++) {
        cxof((uint8_t *)words, sizeof words, stream_tag(nonce, chunk), seed, SEED_BYTES);
        gauss_from_words(f + chunk * GAUSS_CHUNK, words, GAUSS_CHUNK);
    }
    PQRIG_ASSERT_ABS_LT(f, N, CDT_ROWS);
}

/* How many of the magnitudes, four to a word and each below 128, are at least t <= 128. */
static int32_t count_at_least(const uint32_t magnitudes[N / 4], uint32_t t) {
    const uint32_t lift = (128 - t) * EACH_BYTE;
    uint32_t sum = 0;
    for (unsigned j = 0; j < N / 4; j++)
        sum = __usada8((magnitudes[j] + lift) & 128 * EACH_BYTE, 0, sum);
    return (int32_t)(sum / 128);
}

/* No sorting is needed. Bisection finds t, the H-th largest magnitude; the H largest then sum to
 * H t plus all that the magnitudes have above t. */
int is_small(const int8_t f[N]) {
    PQRIG_ASSERT_ABS_LT(f, N, CDT_ROWS);
    uint32_t magnitudes[N / 4];
    for (unsigned j = 0; j < N / 4; j++) {
        uint32_t word;
        memcpy(&word, f + 4 * j, sizeof word);
        const uint32_t negative = word >> 7 & EACH_BYTE;
        magnitudes[j] = (word ^ 255 * negative) + negative;
    }

    uint32_t t = 0;
    for (uint32_t bit = 64; bit > 0; bit /= 2)
        t += bit & (uint32_t)pqrig_negative_mask(H - 1 - count_at_least(magnitudes, t + bit));

    uint32_t sum = H * t;
    for (unsigned j = 0; j < N / 4; j++)
        sum = __usada8(__uqsub8(magnitudes[j], t * EACH_BYTE), 0, sum);
    return 1 + pqrig_negative_mask(L - (int32_t)sum);
}
