/* SPDX-License-Identifier: MIT */
#include "keccak_sponge.h"

#include "keccakf1600.h"

unsigned pqrig_sponge_absorb(uint64_t state[25], unsigned rate, unsigned used, const uint8_t *in,
                             size_t length) {
    while (length >= rate - used) {
        KeccakF1600_StateXORBytes(state, in, used, rate - used);
        KeccakF1600_StatePermute(state);
        in += rate - used;
        length -= rate - used;
        used = 0;
    }
    if (length > 0)
        KeccakF1600_StateXORBytes(state, in, used, (unsigned)length);
    return used + (unsigned)length;
}

void pqrig_sponge_pad(uint64_t state[25], unsigned rate, unsigned used, uint8_t domain) {
    const uint8_t last_bit = SPONGE_LAST_BIT;
    KeccakF1600_StateXORBytes(state, &domain, used, 1);
    KeccakF1600_StateXORBytes(state, &last_bit, rate - 1, 1);
}

unsigned pqrig_sponge_squeeze(uint8_t *out, size_t length, uint64_t state[25], unsigned rate,
                              unsigned unread) {
    while (length > 0) {
        if (unread == 0) {
            KeccakF1600_StatePermute(state);
            unread = rate;
        }
        const unsigned part = length < unread ? (unsigned)length : unread;
        KeccakF1600_StateExtractBytes(state, out, rate - unread, part);
        out += part;
        length -= part;
        unread -= part;
    }
    return unread;
}
