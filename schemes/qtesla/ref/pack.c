/* SPDX-License-Identifier: MIT */
/* N fields fill a whole number of 32-bit words, so both directions move a word at a time. */
#include "pack.h"

#include "pqrig_bounds.h"

static void pack(uint8_t *out, const poly *f, unsigned width) {
    uint64_t pending = 0;
    unsigned bits = 0;
    for (unsigned j = 0; j < N; j++) {
        pending |= (uint64_t)((uint32_t)f->coeffs[j] & ((1u << width) - 1)) << bits;
        bits += width;
        if (bits >= 32) {
            for (unsigned byte = 0; byte < 4; byte++, pending >>= 8)
                *out++ = (uint8_t)pending;
            bits -= 32;
        }
    }
}

static void unpack(poly *f, const uint8_t *in, unsigned width) {
    uint64_t pending = 0;
    unsigned bits = 0;
    for (unsigned j = 0; j < N; j++) {
        if (bits < width) {
            pending |= (uint64_t)load_32(in) << bits;
            in += 4;
            bits += 32;
        }
        f->coeffs[j] = (int32_t)(pending & ((1u << width) - 1));
        pending >>= width;
        bits -= width;
    }
}

void pack_t(uint8_t out[T_BYTES], const poly *t) {
    pack(out, t, Q_BITS);
}

void unpack_t(poly *t, const uint8_t in[T_BYTES]) {
    unpack(t, in, Q_BITS);
    PQRIG_ASSERT_RANGE(t->coeffs, N, 0, (1 << Q_BITS) - 1);
}

void pack_z(uint8_t out[SIG_C_HASH], const poly *z) {
    PQRIG_ASSERT_RANGE(z->coeffs, N, -B - 1, B);
    pack(out, z, Z_BITS);
}

void unpack_z(poly *z, const uint8_t in[SIG_C_HASH]) {
    const int32_t sign_bit = B + 1;
    unpack(z, in, Z_BITS);
    for (unsigned j = 0; j < N; j++)
        z->coeffs[j] = (z->coeffs[j] ^ sign_bit) - sign_bit;
    PQRIG_ASSERT_RANGE(z->coeffs, N, -B - 1, B);
}
