/* SPDX-License-Identifier: MIT */
/* Words to and from bytes of any alignment. */
#ifndef PQRIG_BYTE_ORDER_H
#define PQRIG_BYTE_ORDER_H

#include <stdint.h>

static inline uint32_t load_le32(const uint8_t *in) {
    return in[0] | (uint32_t)in[1] << 8 | (uint32_t)in[2] << 16 | (uint32_t)in[3] << 24;
}

static inline uint32_t load_be32(const uint8_t *in) {
    return __builtin_bswap32(load_le32(in));
}

static inline uint64_t load_be64(const uint8_t *in) {
    return (uint64_t)load_be32(in) << 32 | load_be32(in + 4);
}

static inline void store_le32(uint8_t *out, uint32_t word) {
    out[0] = (uint8_t)word;
    out[1] = (uint8_t)(word >> 8);
    out[2] = (uint8_t)(word >> 16);
    out[3] = (uint8_t)(word >> 24);
}

static inline void store_be32(uint8_t *out, uint32_t word) {
    store_le32(out, __builtin_bswap32(word));
}

static inline void store_be64(uint8_t *out, uint64_t word) {
    store_be32(out, (uint32_t)(word >> 32));
    store_be32(out + 4, (uint32_t)word);
}

#endif
