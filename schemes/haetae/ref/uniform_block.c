/* SPDX-License-Identifier: MIT */
#include "pqrig_bounds.h"
#include "sample.h"

unsigned keep_uniform(residues *out, unsigned kept, const uint8_t block[SHAKE128_RATE]) {
    PQRIG_ASSERT(kept < N);
    for (unsigned at = 0; at < SHAKE128_RATE && kept < N; at += 2) {
        const uint16_t value = (uint16_t)(block[at] | block[at + 1] << 8);
        if (value < Q)
            out->at[kept++] = value;
    }
    return kept;
}
