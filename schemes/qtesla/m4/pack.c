/* SPDX-License-Identifier: MIT */
/* 32 fields fill a whole number of words. Unrolled that far, every shift is a constant. */
#include "pack.h"

#include <string.h>

#include "pqrig_bounds.h"

#define GROUP 32

#define SPECIALISED __attribute__((always_inline)) static inline

SPECIALISED void pack(uint8_t *out, const poly *f, unsigned width) {
    for (const int32_t *group = f->coeffs; group < f->coeffs + N; group += GROUP) {
        uint32_t word = 0;
#pragma GCC unroll 32
        for (unsigned j = 0; j < GROUP; j++) {
            const uint32_t field = (uint32_t)group[j] & ((1u << width) - 1);
            const unsigned shift = j * width % 32;
            word |= field << shift;
            if (shift + width >= 32) {
                memcpy(out, &word, sizeof word);
                out += sizeof word;
                word = field >> (32 - shift);
            }
        }
    }
}

/* A field's top bit counts as negative if it is `sign_bit`, which may be 0. */
SPECIALISED void unpack(poly *f, const uint8_t *in, unsigned width, int32_t sign_bit) {
    for (int32_t *group = f->coeffs; group < f->coeffs + N; group += GROUP) {
        uint32_t word = 0;
#pragma GCC unroll 32
        for (unsigned j = 0; j < GROUP; j++) {
            const unsigned shift = j * width % 32;
            uint32_t field = word >> shift;
            if (shift == 0 || shift + width > 32) {
                memcpy(&word, in, sizeof word);
                in += sizeof word;
                field = shift == 0 ? word : field | word << (32 - shift);
            }
            group[j] = ((int32_t)(field & ((1u << width) - 1)) ^ sign_bit) - sign_bit;
        }
    }
}

void pack_t(uint8_t out[T_BYTES], const poly *t) {
    pack(out, t, Q_BITS);
}

void unpack_t(poly *t, const uint8_t in[T_BYTES]) {
    unpack(t, in, Q_BITS, 0);
    PQRIG_ASSERT_RANGE(t->coeffs, N, 0, (1 << Q_BITS) - 1);
}

void pack_z(uint8_t out[SIG_C_HASH], const poly *z) {
    PQRIG_ASSERT_RANGE(z->coeffs, N, -B - 1, B);
    pack(out, z, Z_BITS);
}

void unpack_z(poly *z, const uint8_t in[SIG_C_HASH]) {
    unpack(z, in, Z_BITS, B + 1);
    PQRIG_ASSERT_RANGE(z->coeffs, N, -B - 1, B);
}
