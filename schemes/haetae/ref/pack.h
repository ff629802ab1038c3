/* SPDX-License-Identifier: MIT */
/* Polynomials as strings of bits: least significant first, without gaps. */
#ifndef HAETAE_PACK_H
#define HAETAE_PACK_H

#include "poly.h"
#include "pqrig_bounds.h"
#include "pqrig_byte_order.h"

/* Writes the low `width` <= 16 bits of each coefficient: PACKED_BYTES(width) in all. Widths are
 * constants, so the inner loops unroll into shifts. */
static inline void pack(uint8_t *out, const poly *f, unsigned width) {
    PQRIG_ASSERT(width <= 16);
    for (unsigned first = 0; first < N; first += 32) {
        uint64_t pending = 0;
#pragma GCC unroll 32
        for (unsigned n = 0; n < 32; n++) {
            const unsigned held = n * width % 32;
            pending |= (uint64_t)((uint32_t)f->at[first + n] & ((1u << width) - 1)) << held;
            if (held + width >= 32) {
                store_le32(out, (uint32_t)pending);
                out += 4;
                pending >>= 32;
            }
        }
    }
}

/* The reverse. Out: f in [0, 2^width). */
static inline void unpack(poly *f, const uint8_t *in, unsigned width) {
    for (unsigned first = 0; first < N; first += 32) {
        uint64_t pending = 0;
#pragma GCC unroll 32
        for (unsigned n = 0; n < 32; n++) {
            const unsigned held = (32 - n * width % 32) % 32;
            if (held < width) {
                pending |= (uint64_t)load_le32(in) << held;
                in += 4;
            }
            f->at[first + n] = (int32_t)(pending & ((1u << width) - 1));
            pending >>= width;
        }
    }
    PQRIG_ASSERT_RANGE(f->at, N, 0, (1 << width) - 1);
}

#endif
