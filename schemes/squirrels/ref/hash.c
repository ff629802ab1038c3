/* SPDX-License-Identifier: MIT */
#include "hash.h"

#include "fips202.h"

#define PER_BLOCK (SHAKE256_RATE / 2)

void subtract_from_hash(int32_t x[N], const uint8_t salt[SALT_BYTES], const uint8_t *m,
                        size_t mlen) {
    shake256incctx sponge;
    shake256_inc_init(&sponge);
    shake256_inc_absorb(&sponge, salt, SALT_BYTES);
    shake256_inc_absorb(&sponge, m, mlen);
    shake256_inc_finalize(&sponge);
    for (size_t start = 0; start < N - 1; start += PER_BLOCK) {
        uint16_t block[PER_BLOCK];
        const size_t count = N - 1 - start < PER_BLOCK ? N - 1 - start : PER_BLOCK;
        shake256_inc_squeeze((uint8_t *)block, sizeof block, &sponge);
        for (size_t i = 0; i < count; i++)
            x[start + i] = (__builtin_bswap16(block[i]) & (HASH_RANGE - 1)) - x[start + i];
    }
    shake256_inc_ctx_release(&sponge);
    x[N - 1] = -x[N - 1];
}
