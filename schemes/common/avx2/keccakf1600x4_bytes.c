/* SPDX-License-Identifier: MIT */
#include <string.h>

#include "keccakf1600x4.h"

void keccakx4_xor_bytes(keccakx4_state *state, unsigned way, const uint8_t *data, unsigned offset,
                        unsigned length) {
    const size_t end = offset + length;
    size_t at = offset;
    for (; at < end && at % 8 != 0; at++)
        state->lanes[at / 8][way] ^= (uint64_t)*data++ << 8 * (at % 8);
    for (size_t lane = at / 8; lane < end / 8; lane++, at += 8, data += 8) {
        uint64_t word;
        memcpy(&word, data, 8);
        state->lanes[lane][way] ^= word;
    }
    for (; at < end; at++)
        state->lanes[at / 8][way] ^= (uint64_t)*data++ << 8 * (at % 8);
}

void keccakx4_extract_bytes(const keccakx4_state *state, unsigned way, uint8_t *data,
                            unsigned offset, unsigned length) {
    const size_t end = offset + length;
    size_t at = offset;
    for (; at < end && at % 8 != 0; at++)
        *data++ = (uint8_t)(state->lanes[at / 8][way] >> 8 * (at % 8));
    for (size_t lane = at / 8; lane < end / 8; lane++, at += 8, data += 8)
        memcpy(data, &state->lanes[lane][way], 8);
    for (; at < end; at++)
        *data++ = (uint8_t)(state->lanes[at / 8][way] >> 8 * (at % 8));
}
