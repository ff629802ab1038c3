/* SPDX-License-Identifier: MIT */
#include "decompose.h"
#include "pqrig_bounds.h"
#include "round.h"

/* Moving r by 2 GAMMA2 moves its high bits by one, modulo W1_RANGE. */
void use_hint(poly *r, const hint *h) {
    PQRIG_ASSERT_ABS_LT(r->at, N, 0.8 * Q);
    for (unsigned word = 0; word < N / 32; word++) {
        for (uint32_t ones = h->words[word]; ones != 0; ones &= ones - 1) {
            int32_t *hinted = &r->at[32 * word + __builtin_ctz(ones)];
            *hinted += decompose(*hinted).low > 0 ? 2 * GAMMA2 : -2 * GAMMA2;
        }
    }
    high_bits(r, r);
}
