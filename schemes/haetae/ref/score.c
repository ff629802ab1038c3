/* SPDX-License-Identifier: MIT */
#include "score.h"

#include "pqrig_bounds.h"
#include "pqrig_ct.h"
#include "tables.h"

#define SLOTS (N / TAU + 1)

/* The paper wants the largest energies. In the authors' code, and so here, each overwrites the
 * first slot that it exceeds, and what was there is lost. */
static void select_peaks(uint32_t peak[SLOTS], const uint32_t energy[N]) {
    for (unsigned i = 0; i < SLOTS; i++)
        peak[i] = energy[bit_reversed[i]];
    for (unsigned j = SLOTS; j < N; j++) {
        uint32_t incoming = energy[bit_reversed[j]];
        for (unsigned i = 0; i < SLOTS; i++) {
            const uint32_t is_greater = pqrig_less_mask(peak[i], incoming);
            peak[i] -= (peak[i] - incoming) & is_greater;
            incoming &= ~is_greater;
        }
    }
}

uint32_t key_score(const uint32_t energy[N]) {
    uint32_t peak[SLOTS];
    select_peaks(peak, energy);

    uint32_t least = peak[0];
    for (unsigned i = 1; i < SLOTS; i++)
        least ^= (least ^ peak[i]) & pqrig_less_mask(peak[i], least);

    /* The 16 fraction bits are rounded off in two steps, so that the sum fits. */
    uint32_t sum = 0;
    for (unsigned i = 0; i < SLOTS; i++) {
        const uint32_t weight = N % TAU + ((TAU - N % TAU) & pqrig_less_mask(least, peak[i]));
        const uint32_t total =
            peak[i] + (1 << FFT_FRACTION_BITS); /* s begins with the constant 1 */
        sum += weight * ((total + (1 << 9)) >> 10);
    }
    const uint32_t score = (sum + (1 << 5)) >> 6;
    PQRIG_ASSERT(score < 1u << 25);
    return score;
}
