/* SPDX-License-Identifier: MIT */
/* Encodings: each coefficient in a fixed number of bits, least significant bit first. */
#ifndef QTESLA_PACK_H
#define QTESLA_PACK_H

#include <stdint.h>

#include "poly.h"

/* In: [0, Q). */
void pack_t(uint8_t out[T_BYTES], const poly *t);
/* Out: [0, 2^Q_BITS). A field of Q or more is no error; it counts modulo Q. */
void unpack_t(poly *t, const uint8_t in[T_BYTES]);

/* Two's complement, so in and out: [-B - 1, B]. */
void pack_z(uint8_t out[SIG_C_HASH], const poly *z);
void unpack_z(poly *z, const uint8_t in[SIG_C_HASH]);

static inline uint32_t load_24(const uint8_t in[3]) {
    return in[0] | (uint32_t)in[1] << 8 | (uint32_t)in[2] << 16;
}

static inline uint32_t load_32(const uint8_t in[4]) {
    return load_24(in) | (uint32_t)in[3] << 24;
}

#endif
