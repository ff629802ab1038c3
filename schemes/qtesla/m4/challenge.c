/* SPDX-License-Identifier: MIT */
/* Enc. Its input is public, so it may branch and index as it likes. */
#include "sample.h"
#include "sp800-185.h"

void prepare_challenges(shake128incctx *prepared) {
    const uint8_t first_tag[2] = {0, 0};
    cshake128_inc_init(prepared, NULL, 0, first_tag, sizeof first_tag);
}

void encode_challenge(challenge *c, const uint8_t c_hash[C_HASH_BYTES],
                      const shake128incctx *prepared) {
    uint8_t taken[N / 8] = {0};
    uint8_t block[SHAKE128_RATE];
    shake128incctx first_stream;
    unsigned count = 0;

    cshake128_inc_ctx_clone(&first_stream, prepared);
    cshake128_inc_absorb(&first_stream, c_hash, C_HASH_BYTES);
    cshake128_inc_finalize(&first_stream);
    cshake128_inc_squeeze(block, sizeof block, &first_stream);
    for (uint16_t next_tag = 1;; next_tag++) {
        for (unsigned i = 0; i < sizeof block; i += 3) {
            const unsigned position = (256u * block[i] + block[i + 1]) % N; /* high byte first */
            const uint8_t bit = (uint8_t)(1 << position % 8);
            if (taken[position / 8] & bit)
                continue;
            taken[position / 8] |= bit;
            c->exponent[count] = (uint16_t)(position + N * (block[i + 2] & 1));
            if (++count == H)
                return;
        }
        cshake128_simple(block, sizeof block, next_tag, c_hash, C_HASH_BYTES);
    }
}
