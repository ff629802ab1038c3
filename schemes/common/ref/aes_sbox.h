/* SPDX-License-Identifier: MIT */
/* AES's S-box on bit planes: word i holds bit i of up to 64 bytes.
 *
 * The inverse is taken in a tower of fields, GF(16) = GF(2)[x] / (x^4 + x + 1) and
 * GF(256) = GF(16)[y] / (y^2 + y + norm), where it costs one inverse and three products in GF(16):
 *
 *   1 / (h y + l) = (h y + h + l) / (norm h^2 + l (h + l)).
 *
 * aes_tower.h has the linear maps into that basis and out of it. */
#ifndef PQRIG_AES_SBOX_H
#define PQRIG_AES_SBOX_H

#include <stdint.h>

#include "aes_tower.h"

static inline void gf16_multiply(uint64_t out[4], const uint64_t a[4], const uint64_t b[4]) {
    /* a x, a x^2 and a x^3 have only these coefficients besides a's own. */
    const uint64_t a03 = a[0] ^ a[3], a23 = a[2] ^ a[3], a12 = a[1] ^ a[2];
    out[0] = (a[0] & b[0]) ^ (a[3] & b[1]) ^ (a[2] & b[2]) ^ (a[1] & b[3]);
    out[1] = (a[1] & b[0]) ^ (a03 & b[1]) ^ (a23 & b[2]) ^ (a12 & b[3]);
    out[2] = (a[2] & b[0]) ^ (a[1] & b[1]) ^ (a03 & b[2]) ^ (a23 & b[3]);
    out[3] = (a[3] & b[0]) ^ (a[2] & b[1]) ^ (a[1] & b[2]) ^ (a03 & b[3]);
}

/* The algebraic normal form of a^14, factored. */
static inline void gf16_invert(uint64_t out[4], const uint64_t a[4]) {
    const uint64_t shared = a[1] ^ a[2] ^ a[3] ^ (a[1] & a[2] & a[3]);
    out[0] = shared ^ a[0] ^ (a[2] & (a[0] | a[1]));
    out[1] = a[3] ^ (a[0] & a[2]) ^ (a[1] & (a[2] ^ (a[0] | a[3])));
    out[2] = a[2] ^ a[3] ^ (a[0] & (a[1] ^ (a[2] | a[3])));
    out[3] = shared ^ (a[3] & (a[0] ^ a[1] ^ a[2]));
}

static inline void aes_sbox(uint64_t planes[8]) {
    const uint64_t tower[8] = AES_TO_TOWER(planes);
    const uint64_t *low = tower, *high = tower + 4;
    const uint64_t sum[4] = {low[0] ^ high[0], low[1] ^ high[1], low[2] ^ high[2],
                             low[3] ^ high[3]};

    const uint64_t square[4] = AES_SQUARE_TIMES_NORM(high);
    uint64_t denominator[4], reciprocal[4], inverse[8];
    gf16_multiply(denominator, sum, low);
    for (unsigned i = 0; i < 4; i++)
        denominator[i] ^= square[i];
    gf16_invert(reciprocal, denominator);
    gf16_multiply(inverse, reciprocal, sum);
    gf16_multiply(inverse + 4, reciprocal, high);

    const uint64_t linear[8] = AES_FROM_TOWER_THEN_LINEAR(inverse);
    for (unsigned i = 0; i < 8; i++)
        planes[i] = 0x63 >> i & 1 ? ~linear[i] : linear[i];
}

#endif
