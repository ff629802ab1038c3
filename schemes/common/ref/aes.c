/* SPDX-License-Identifier: MIT */
/* Bitsliced AES, four blocks at a time. Plane i holds bit i of all 64 bytes, the byte at a row and
 * column of a block in its bit 16 row + 4 column + block. */
#include "aes.h"

#include <string.h>

#include "aes_internal.h"
#include "aes_sbox.h"
#include "pqrig_byte_order.h"

#define BLOCKS      4
#define GROUP_BYTES (BLOCKS * AES_BLOCKBYTES)

/* Exchanges the bits of x under mask << distance with those of y under mask. */
static inline void exchange(uint64_t *x, uint64_t *y, uint64_t mask, unsigned distance) {
    const uint64_t difference = (*x >> distance ^ *y) & mask;
    *x ^= difference << distance;
    *y ^= difference;
}

/* Swaps bit i of each byte of word k with bit k of the same byte of word i. */
static void transpose(uint64_t w[8]) {
    for (unsigned k = 0; k < 4; k++)
        exchange(&w[2 * k], &w[2 * k + 1], 0x5555555555555555, 1);
    for (unsigned k = 0; k < 4; k++)
        exchange(&w[k + (k & 2)], &w[k + (k & 2) + 2], 0x3333333333333333, 2);
    for (unsigned k = 0; k < 4; k++)
        exchange(&w[k], &w[k + 4], 0x0f0f0f0f0f0f0f0f, 4);
}

/* Byte i of a column to byte 2i, and back. */
static inline uint64_t spread(uint64_t column) {
    column = (column | column << 16) & 0x0000ffff0000ffff;
    return (column | column << 8) & 0x00ff00ff00ff00ff;
}

static inline uint32_t gather(uint64_t word) {
    word &= 0x00ff00ff00ff00ff;
    word = (word | word >> 8) & 0x0000ffff0000ffff;
    return (uint32_t)(word | word >> 16);
}

/* Before it is transposed, word 4c + block interleaves that block's columns c and c + 2. */
static void to_planes(uint64_t planes[8], const uint8_t bytes[GROUP_BYTES]) {
    for (unsigned k = 0; k < 8; k++) {
        const uint8_t *column = bytes + AES_BLOCKBYTES * (k % 4) + 4 * (k / 4);
        planes[k] = spread(load_le32(column)) | spread(load_le32(column + 8)) << 8;
    }
    transpose(planes);
}

static void from_planes(uint8_t bytes[GROUP_BYTES], uint64_t planes[8]) {
    transpose(planes);
    for (unsigned k = 0; k < 8; k++) {
        uint8_t *column = bytes + AES_BLOCKBYTES * (k % 4) + 4 * (k / 4);
        store_le32(column, gather(planes[k]));
        store_le32(column + 8, gather(planes[k] >> 8));
    }
}

/* Rows 2 and 3 turn by two columns, then rows 1 and 3 by one. */
static inline uint64_t shift_rows(uint64_t x) {
    const uint64_t difference = (x ^ x >> 8) & 0x00ff00ff00000000;
    x ^= difference ^ difference << 8;
    return (x & 0x0000ffff0000ffff) | (x >> 4 & 0x0fff00000fff0000) |
           (x << 12 & 0xf0000000f0000000);
}

/* Each row takes the value of the one `count` rows below it. */
static inline uint64_t rows_below(uint64_t x, unsigned count) {
    return x >> 16 * count | x << (64 - 16 * count);
}

/* With p_r = a_r + a_(r+1), row r becomes 2 p_r + a_(r+1) + p_(r+2). */
static inline void mix_columns(uint64_t planes[8]) {
    uint64_t p[8];
    for (unsigned i = 0; i < 8; i++) {
        const uint64_t next = rows_below(planes[i], 1);
        p[i] = planes[i] ^ next;
        planes[i] = next ^ rows_below(p[i], 2);
    }
    const uint64_t doubled[8] = {p[7],        p[0] ^ p[7], p[1], p[2] ^ p[7],
                                 p[3] ^ p[7], p[4],        p[5], p[6]};
    for (unsigned i = 0; i < 8; i++)
        planes[i] ^= doubled[i];
}

static void encrypt_group(uint8_t bytes[GROUP_BYTES], const uint64_t *keys, unsigned rounds) {
    uint64_t planes[8];
    to_planes(planes, bytes);
    for (unsigned round = 1; round <= rounds; round++, keys += 8) {
        for (unsigned i = 0; i < 8; i++)
            planes[i] = shift_rows(planes[i] ^ keys[i]); /* commutes with the S-box */
        aes_sbox(planes);
        if (round < rounds)
            mix_columns(planes);
    }
    for (unsigned i = 0; i < 8; i++)
        planes[i] ^= keys[i];
    from_planes(bytes, planes);
}

static void expand_key(uint64_t *keys, const uint8_t *key, unsigned rounds) {
    uint32_t columns[4 * (AES_ROUNDS(256) + 1)];
    pqrig_aes_expand_key(columns, key, rounds);
    for (unsigned round = 0; round <= rounds; round++) {
        uint8_t copies[GROUP_BYTES];
        for (unsigned i = 0; i < 4 * BLOCKS; i++)
            store_le32(copies + 4 * i, columns[4 * round + i % 4]);
        to_planes(keys + 8 * round, copies);
    }
}

static void ecb(uint8_t *out, const uint8_t *in, size_t nblocks, const uint64_t *keys,
                unsigned rounds) {
    const size_t length = nblocks * AES_BLOCKBYTES;
    uint8_t group[GROUP_BYTES] = {0};
    for (size_t done = 0; done < length; done += GROUP_BYTES) {
        const size_t part = length - done < GROUP_BYTES ? length - done : GROUP_BYTES;
        memcpy(group, in + done, part);
        encrypt_group(group, keys, rounds);
        memcpy(out + done, group, part);
    }
}

static void ctr(uint8_t *out, size_t outlen, const uint8_t *nonce, const uint64_t *keys,
                unsigned rounds) {
    uint8_t group[GROUP_BYTES], fixed[AESCTR_NONCEBYTES];
    uint32_t counter = 0;
    memcpy(fixed, nonce, sizeof fixed); /* the output may cover it */
    for (size_t done = 0; done < outlen; done += GROUP_BYTES) {
        for (uint8_t *block = group; block < group + GROUP_BYTES; block += AES_BLOCKBYTES) {
            memcpy(block, fixed, sizeof fixed);
            store_be32(block + sizeof fixed, counter++);
        }
        encrypt_group(group, keys, rounds);
        memcpy(out + done, group, outlen - done < GROUP_BYTES ? outlen - done : GROUP_BYTES);
    }
}

DEFINE_AES(128, )
DEFINE_AES(192, )
DEFINE_AES(256, )
