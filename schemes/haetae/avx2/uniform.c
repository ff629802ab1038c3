/* SPDX-License-Identifier: MIT */
#include "pqrig_bounds.h"
#include "sample.h"
#include "streams.h"

static void sample_together(residues *const out[WAYS], unsigned ways, const uint8_t rho[SEED_BYTES],
                            u64x4 nonces) {
    uint8_t values[WAYS][sizeof(residues) + 8];
    unsigned length[WAYS] = {0};
    keccakx4_state streams;
    open_streams(&streams, SHAKE128_RATE, rho, SEED_BYTES, nonces);
    for (int wanting = 1; wanting;) {
        u64x4 keep[SHAKE128_RATE / 8];
        keccakx4_permute(&streams);
        for (unsigned i = 0; i < SHAKE128_RATE / 8; i++)
            keep[i] = (u64x4)((u16x16)stream_word(&streams, i) < Q);
        wanting = 0;
        for (unsigned way = 0; way < ways; way++) {
            length[way] = append_kept(values[way], length[way], sizeof(residues), &streams, keep,
                                      SHAKE128_RATE, way);
            wanting |= length[way] < sizeof(residues);
        }
    }
    for (unsigned way = 0; way < ways; way++) {
        memcpy(out[way], values[way], sizeof(residues));
        PQRIG_ASSERT_RANGE(out[way]->at, N, 0, Q - 1);
    }
}

void sample_rows(residues out[], const uint8_t rho[SEED_BYTES], unsigned first, unsigned count) {
    residues *waiting[WAYS];
    u64x4 nonces = {0};
    unsigned ways = 0;
    for (unsigned i = 0; i < count; i++) {
        for (unsigned column = FIRST_SAMPLED_COLUMN; column < L; column++) {
            waiting[ways] = &out[L * i + column];
            nonces[ways++] = entry_nonce(first + i, column);
            if (ways == WAYS || (i == count - 1 && column == L - 1)) {
                sample_together(waiting, ways, rho, nonces);
                ways = 0;
            }
        }
    }
}
