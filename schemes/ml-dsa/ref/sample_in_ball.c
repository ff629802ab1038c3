/* SPDX-License-Identifier: MIT */
#include <string.h>

#include "fips202.h"
#include "sample.h"

#define SIGN_BYTES 8

void sample_in_ball(poly *c, const uint8_t c_tilde[C_TILDE_BYTES]) {
    shake256ctx h;
    uint8_t block[SHAKE256_RATE], signs[SIGN_BYTES];
    shake256_absorb(&h, c_tilde, C_TILDE_BYTES);
    shake256_squeezeblocks(block, 1, &h);
    memcpy(signs, block, SIGN_BYTES);

    memset(c, 0, sizeof *c);
    for (unsigned i = N - TAU, next = SIGN_BYTES; i < N;) {
        if (next == sizeof block) {
            shake256_squeezeblocks(block, 1, &h);
            next = 0;
        }
        const unsigned j = block[next++], bit = i + TAU - N;
        if (j <= i) {
            c->at[i++] = c->at[j];
            c->at[j] = 1 - 2 * (signs[bit / 8] >> bit % 8 & 1);
        }
    }
}
