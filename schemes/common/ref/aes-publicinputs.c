/* SPDX-License-Identifier: MIT */
/* AES by one table of 1 KiB. */
#include "aes-publicinputs.h"

#include <string.h>

#include "aes_internal.h"
#include "pqrig_byte_order.h"

#define expand_key pqrig_aes_expand_key

static inline uint32_t lookup(uint32_t column, unsigned row) {
    return pqrig_aes_round_table[column >> 8 * row & 0xff];
}

static inline uint32_t rotate_left(uint32_t word, unsigned count) {
    return word << count | word >> (32 - count);
}

/* A column after SubBytes, ShiftRows and MixColumns; its rows come from a, b, c and d. */
static inline uint32_t mixed(uint32_t a, uint32_t b, uint32_t c, uint32_t d) {
    return lookup(a, 0) ^ rotate_left(lookup(b, 1), 8) ^ rotate_left(lookup(c, 2), 16) ^
           rotate_left(lookup(d, 3), 24);
}

/* The same without MixColumns: an entry's two middle bytes are the plain S-box. */
static inline uint32_t unmixed(uint32_t a, uint32_t b, uint32_t c, uint32_t d) {
    return (lookup(a, 0) >> 8 & 0xff) | (lookup(b, 1) & 0xff00) | (lookup(c, 2) & 0xff0000) |
           (lookup(d, 3) << 8 & 0xff000000);
}

static void encrypt_block(uint8_t *out, const uint8_t *in, const uint32_t *keys, unsigned rounds) {
    uint32_t a = load_le32(in) ^ keys[0], b = load_le32(in + 4) ^ keys[1];
    uint32_t c = load_le32(in + 8) ^ keys[2], d = load_le32(in + 12) ^ keys[3];
    for (keys += 4; rounds > 1; rounds--, keys += 4) {
        const uint32_t next[4] = {mixed(a, b, c, d), mixed(b, c, d, a), mixed(c, d, a, b),
                                  mixed(d, a, b, c)};
        a = next[0] ^ keys[0];
        b = next[1] ^ keys[1];
        c = next[2] ^ keys[2];
        d = next[3] ^ keys[3];
    }
    store_le32(out, unmixed(a, b, c, d) ^ keys[0]);
    store_le32(out + 4, unmixed(b, c, d, a) ^ keys[1]);
    store_le32(out + 8, unmixed(c, d, a, b) ^ keys[2]);
    store_le32(out + 12, unmixed(d, a, b, c) ^ keys[3]);
}

static void ecb(uint8_t *out, const uint8_t *in, size_t nblocks, const uint32_t *keys,
                unsigned rounds) {
    for (size_t i = 0; i < nblocks; i++)
        encrypt_block(out + AES_BLOCKBYTES * i, in + AES_BLOCKBYTES * i, keys, rounds);
}

static void ctr(uint8_t *out, size_t outlen, const uint8_t *nonce, const uint32_t *keys,
                unsigned rounds) {
    uint8_t block[AES_BLOCKBYTES];
    uint32_t counter = 0;
    memcpy(block, nonce, AESCTR_NONCEBYTES);
    for (; outlen >= AES_BLOCKBYTES; outlen -= AES_BLOCKBYTES, out += AES_BLOCKBYTES) {
        store_be32(block + AESCTR_NONCEBYTES, counter++);
        encrypt_block(out, block, keys, rounds);
    }
    if (outlen > 0) {
        store_be32(block + AESCTR_NONCEBYTES, counter);
        encrypt_block(block, block, keys, rounds);
        memcpy(out, block, outlen);
    }
}

DEFINE_AES(128, _publicinputs)
DEFINE_AES(192, _publicinputs)
DEFINE_AES(256, _publicinputs)
