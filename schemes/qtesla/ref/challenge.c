/* SPDX-License-Identifier: MIT */
/* Enc. Its input is public, so it may branch and index as it likes. */
#include "fips202.h"
#include "sample.h"

void encode_challenge(challenge *c, const uint8_t c_hash[C_HASH_BYTES]) {
    uint8_t taken[N / 8] = {0};
    uint8_t block[SHAKE128_RATE];
    unsigned count = 0;

    for (uint16_t tag = 0; count < H; tag++) {
        cshake128_simple(block, sizeof block, tag, c_hash, C_HASH_BYTES);
        for (unsigned i = 0; i < sizeof block && count < H; i += 3) {
            const unsigned position = (256u * block[i] + block[i + 1]) % N; /* high byte first */
            const uint8_t bit = (uint8_t)(1 << position % 8);
            if (taken[position / 8] & bit)
                continue;
            taken[position / 8] |= bit;
            c->position[count] = (uint16_t)position;
            c->sign[count++] = block[i + 2] & 1 ? -1 : 1;
        }
    }
}
