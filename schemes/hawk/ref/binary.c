/* SPDX-License-Identifier: MIT */
#include "binary.h"

/* The low bit of byte i becomes bit i. As in bits_to_bytes, nothing carries. */
static uint32_t bytes_to_bits(uint32_t bytes) {
    return (bytes & BYTE_ONES) * (1 << 28 | 1 << 21 | 1 << 14 | 1 << 7) >> 28;
}

/* __builtin_memcpy is a plain load or store even in a freestanding build. */
void reduce_modulo_2(binary_pair *out, const small_pair *a) {
    for (size_t half = 0; half < 2; half++) {
        for (size_t i = 0; i < BINARY_WORDS; i++) {
            uint32_t word = 0, bytes;
            for (unsigned at = 0; at < 32; at += 4) {
                __builtin_memcpy(&bytes, &a->half[half][32 * i + at], 4);
                word |= bytes_to_bits(bytes) << at;
            }
            out->half[half][i] = word;
        }
    }
}

void unpack_binary(int8_t out[N], const uint32_t a[BINARY_WORDS]) {
    for (size_t i = 0; i < BINARY_WORDS; i++) {
        const uint32_t word = a[i];
        for (unsigned at = 0; at < 32; at += 4) {
            const uint32_t bytes = bits_to_bytes(word >> at);
            __builtin_memcpy(&out[32 * i + at], &bytes, 4);
        }
    }
}
