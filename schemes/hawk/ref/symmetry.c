/* SPDX-License-Identifier: MIT */
#include "pqrig_bounds.h"
#include "pqrig_ct.h"
#include "response.h"

int32_t normalise_w(int16_t w[N], const ntt_word residues[N]) {
    PQRIG_ASSERT_RANGE(residues, N, 0, Q - 1);
    int32_t leading = 0;
    for (size_t i = 0; i < N; i++) {
        w[i] = ntt_centred(residues[i]);
        leading |= w[i] & ~pqrig_negative_mask(leading | -leading);
    }
    PQRIG_ASSERT_ABS_LE(w, N, Q / 2);
    return leading;
}

void break_symmetry(int16_t w[N], int32_t leading) {
    const int32_t negate = pqrig_negative_mask(leading);
    for (size_t i = 0; i < N; i++)
        w[i] = (int16_t)((w[i] ^ negate) - negate);
}
