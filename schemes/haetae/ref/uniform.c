/* SPDX-License-Identifier: MIT */
#include "pqrig_bounds.h"
#include "sample.h"
#include "stream.h"

void sample_entry(residues *out, const uint8_t rho[SEED_BYTES], unsigned row, unsigned column) {
    shake128ctx stream;
    open_public_stream(&stream, rho, entry_nonce(row, column));
    for (unsigned kept = 0; kept < N;) {
        _Alignas(4) uint8_t block[SHAKE128_RATE];
        shake128_squeezeblocks(block, 1, &stream);
        kept = keep_uniform(out, kept, block);
    }
    PQRIG_ASSERT_RANGE(out->at, N, 0, Q - 1);
}

void sample_rows(residues out[], const uint8_t rho[SEED_BYTES], unsigned first, unsigned count) {
    for (unsigned i = 0; i < count; i++)
        for (unsigned column = FIRST_SAMPLED_COLUMN; column < L; column++)
            sample_entry(&out[L * i + column], rho, first + i, column);
}
