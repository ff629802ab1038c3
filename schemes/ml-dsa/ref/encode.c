/* SPDX-License-Identifier: MIT */
#include "encode.h"

#include "pqrig_bounds.h"

/* Writes offset + sign w[n] in `bits` <= 24 bits each: SimpleBitPack (algorithm 16) with 0 and 1,
 * BitPack (algorithm 17) with b and -1. */
static void bit_pack(uint8_t *out, const poly *w, unsigned bits, int32_t offset, int32_t sign) {
    uint32_t pending = 0;
    unsigned count = 0;
    for (unsigned n = 0; n < N; n++) {
        pending |= (uint32_t)(offset + sign * w->at[n]) << count;
        for (count += bits; count >= 8; count -= 8, pending >>= 8)
            *out++ = (uint8_t)pending;
    }
}

/* Sets w[n] to offset + scale times the next `bits` <= 24 bits: algorithms 18 and 19. */
static void bit_unpack(poly *w, const uint8_t *in, unsigned bits, int32_t offset, int32_t scale) {
    uint32_t pending = 0;
    unsigned count = 0;
    for (unsigned n = 0; n < N; n++, count -= bits, pending >>= bits) {
        for (; count < bits; count += 8)
            pending |= (uint32_t)*in++ << count;
        w->at[n] = offset + scale * (int32_t)(pending & ((1u << bits) - 1));
    }
}

void encode_t1(uint8_t out[ENCODED(T1_BITS)], const poly *t1) {
    PQRIG_ASSERT_RANGE(t1->at, N, 0, (1 << T1_BITS) - 1);
    bit_pack(out, t1, T1_BITS, 0, 1);
}

void decode_scaled_t1(poly *t1, const uint8_t in[ENCODED(T1_BITS)]) {
    bit_unpack(t1, in, T1_BITS, 0, 1 << D);
    PQRIG_ASSERT_RANGE(t1->at, N, 0, Q - 1);
}

void encode_t0(uint8_t out[ENCODED(T0_BITS)], const poly *t0) {
    PQRIG_ASSERT_RANGE(t0->at, N, 1 - (1 << (D - 1)), 1 << (D - 1));
    bit_pack(out, t0, T0_BITS, 1 << (D - 1), -1);
}

void decode_t0(poly *t0, const uint8_t in[ENCODED(T0_BITS)]) {
    bit_unpack(t0, in, T0_BITS, 1 << (D - 1), -1);
    PQRIG_ASSERT_RANGE(t0->at, N, 1 - (1 << (D - 1)), 1 << (D - 1));
}

void encode_s(uint8_t out[ENCODED(S_BITS)], const poly *s) {
    PQRIG_ASSERT_ABS_LE(s->at, N, ETA);
    bit_pack(out, s, S_BITS, ETA, -1);
}

void decode_s(poly *s, const uint8_t in[ENCODED(S_BITS)]) {
    bit_unpack(s, in, S_BITS, ETA, -1);
    PQRIG_ASSERT_ABS_LE(s->at, N, ETA);
}

void encode_z(uint8_t out[ENCODED(Z_BITS)], const poly *z) {
    PQRIG_ASSERT_RANGE(z->at, N, 1 - GAMMA1, GAMMA1);
    bit_pack(out, z, Z_BITS, GAMMA1, -1);
}

void decode_z(poly *z, const uint8_t in[ENCODED(Z_BITS)]) {
    bit_unpack(z, in, Z_BITS, GAMMA1, -1);
    PQRIG_ASSERT_RANGE(z->at, N, 1 - GAMMA1, GAMMA1);
}

void encode_w1(uint8_t out[ENCODED(W1_BITS)], const poly *w1) {
    PQRIG_ASSERT_RANGE(w1->at, N, 0, W1_RANGE - 1);
    bit_pack(out, w1, W1_BITS, 0, 1);
}
