/* SPDX-License-Identifier: MIT */
/* Keccak-f[1600] on 64-bit words: lane (x, y) is state[x + 5y]. */
#include "keccakf1600.h"

#include <string.h>

#include "keccak_constants.h"

#if __BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__
#error "the state's bytes are taken to lie in memory in the standard's order"
#endif

static inline uint64_t rotate_left(uint64_t lane, unsigned count) {
    return lane << count | lane >> (-count & 63);
}

/* Step chi on one plane. */
static inline void chi(uint64_t out[5], uint64_t b0, uint64_t b1, uint64_t b2, uint64_t b3,
                       uint64_t b4) {
    out[0] = b0 ^ (~b1 & b2);
    out[1] = b1 ^ (~b2 & b3);
    out[2] = b2 ^ (~b3 & b4);
    out[3] = b3 ^ (~b4 & b0);
    out[4] = b4 ^ (~b0 & b1);
}

#define PARITY(x) (in[x] ^ in[(x) + 5] ^ in[(x) + 10] ^ in[(x) + 15] ^ in[(x) + 20])
/* Lane (x, y) after theta and rho. */
#define LANE(x, y, rho) rotate_left(in[(x) + 5 * (y)] ^ d[x], rho)

static inline void keccak_round(uint64_t *restrict out, const uint64_t *restrict in,
                                uint64_t constant) {
    const uint64_t c[5] = {PARITY(0), PARITY(1), PARITY(2), PARITY(3), PARITY(4)};
    const uint64_t d[5] = {c[4] ^ rotate_left(c[1], 1), c[0] ^ rotate_left(c[2], 1),
                           c[1] ^ rotate_left(c[3], 1), c[2] ^ rotate_left(c[4], 1),
                           c[3] ^ rotate_left(c[0], 1)};

    /* Step pi: lane (x, y) of the result comes from lane (x + 3y, x). */
    chi(out + 0, LANE(0, 0, 0), LANE(1, 1, 44), LANE(2, 2, 43), LANE(3, 3, 21), LANE(4, 4, 14));
    out[0] ^= constant;
    chi(out + 5, LANE(3, 0, 28), LANE(4, 1, 20), LANE(0, 2, 3), LANE(1, 3, 45), LANE(2, 4, 61));
    chi(out + 10, LANE(1, 0, 1), LANE(2, 1, 6), LANE(3, 2, 25), LANE(4, 3, 8), LANE(0, 4, 18));
    chi(out + 15, LANE(4, 0, 27), LANE(0, 1, 36), LANE(1, 2, 10), LANE(2, 3, 15), LANE(3, 4, 56));
    chi(out + 20, LANE(2, 0, 62), LANE(3, 1, 55), LANE(4, 2, 39), LANE(0, 3, 41), LANE(1, 4, 2));
}

void KeccakF1600_StatePermute(uint64_t *state) {
    uint64_t other[25];
    for (unsigned round = 0; round < KECCAK_ROUNDS; round += 2) {
        keccak_round(other, state, pqrig_keccak_round_constants[round]);
        keccak_round(state, other, pqrig_keccak_round_constants[round + 1]);
    }
}

void KeccakF1600_StateXORBytes(uint64_t *state, const unsigned char *data, unsigned int offset,
                               unsigned int length) {
    unsigned char *bytes = (unsigned char *)state + offset;
    for (; length >= 8; length -= 8, bytes += 8, data += 8) {
        uint64_t sum, word;
        memcpy(&sum, bytes, 8);
        memcpy(&word, data, 8);
        sum ^= word;
        memcpy(bytes, &sum, 8);
    }
    while (length--)
        *bytes++ ^= *data++;
}

void KeccakF1600_StateExtractBytes(uint64_t *state, unsigned char *data, unsigned int offset,
                                   unsigned int length) {
    memcpy(data, (const unsigned char *)state + offset, length);
}
