/* SPDX-License-Identifier: MIT */
#include "sample.h"

#include "crypto_declassify.h"
#include "encode.h"
#include "pqrig_bounds.h"
#include "pqrig_ct.h"
#include "xof.h"

/* RejNTTPoly, algorithm 30, with CoeffFromThreeBytes, algorithm 14. */
void expand_a(poly *a_hat, const uint8_t rho[SEED_BYTES], unsigned row, unsigned column) {
    shake128incctx g;
    start_matrix_stream(&g, rho, row, column);
    for (unsigned j = 0; j < N;) {
        uint8_t block[SHAKE128_RATE];
        shake128_inc_squeeze(block, sizeof block, &g);
        for (const uint8_t *b = block; b < block + sizeof block && j < N; b += 3) {
            const int32_t z = (b[2] & 0x7f) << 16 | b[1] << 8 | b[0];
            if (z < Q)
                a_hat->at[j++] = z;
        }
    }
    PQRIG_ASSERT_RANGE(a_hat->at, N, 0, Q - 1);
}

/* CoeffFromHalfByte, algorithm 15. Returns the number of coefficients that b gives: 0 or 1. */
static unsigned coeff_from_half_byte(int32_t *coefficient, int32_t b) {
    const int32_t choices = 2 * ETA + 1, limit = 16 / choices * choices;
    unsigned accepted = pqrig_negative_mask(b - limit) & 1;
    crypto_declassify(&accepted, sizeof accepted); /* says nothing of the values that are kept */
    for (int32_t multiple = choices; multiple < limit; multiple += choices)
        b -= choices & pqrig_negative_mask(choices - 1 - b);
    *coefficient = ETA - b;
    return accepted;
}

/* RejBoundedPoly, algorithm 31. */
void expand_s(poly *s, const uint8_t rho_prime[DIGEST_BYTES], unsigned index) {
    shake256incctx h;
    start_secret_stream(&h, rho_prime, index);
    for (unsigned j = 0; j < N;) {
        uint8_t block[SHAKE256_RATE];
        shake256_inc_squeeze(block, sizeof block, &h);
        for (unsigned half = 0; half < 2 * sizeof block && j < N; half++)
            j += coeff_from_half_byte(&s->at[j], block[half / 2] >> 4 * (half % 2) & 15);
    }
    PQRIG_ASSERT_ABS_LE(s->at, N, ETA);
}

void expand_mask(poly *y, const uint8_t mask_seed[DIGEST_BYTES], unsigned index) {
    shake256incctx h;
    uint8_t v[ENCODED(Z_BITS)];
    start_secret_stream(&h, mask_seed, index);
    shake256_inc_squeeze(v, sizeof v, &h);
    decode_z(y, v);
}
