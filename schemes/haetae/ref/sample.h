/* SPDX-License-Identifier: MIT */
/* The polynomials that keys are made from. */
#ifndef HAETAE_SAMPLE_H
#define HAETAE_SAMPLE_H

#include "fips202.h"
#include "poly.h"

/* The seed rho gives a K by L matrix of values in [0, Q). Column 0 is the vector a, in ordinary
 * coefficients; if D is 0 there is none, and the column is left unwritten. The other columns are
 * the matrix G, in the NTT domain. */
#define FIRST_SAMPLED_COLUMN (1 - D)

static inline uint16_t entry_nonce(unsigned row, unsigned column) {
    return (uint16_t)(column == 0 ? 256 * K + L - 1 + row : 256 * row + column - 1);
}

/* Appends the block's 16-bit values that are below Q to the `kept` < N in `out`, as far as there is
 * room. Returns the new number. */
unsigned keep_uniform(residues *out, unsigned kept, const uint8_t block[SHAKE128_RATE]);

/* One entry of that matrix; and `count` whole rows, from row `first`. */
void sample_entry(residues *out, const uint8_t rho[SEED_BYTES], unsigned row, unsigned column);
void sample_rows(residues out[], const uint8_t rho[SEED_BYTES], unsigned first, unsigned count);

/* A byte below 3^5 gives five coefficients; any other is skipped. */
#define TRITS_PER_BYTE  5
#define TRIT_BYTE_LIMIT 243
#define TRIT_BYTES      ((N + TRITS_PER_BYTE - 1) / TRITS_PER_BYTE)

/* Base-3 digit i of a byte t < 243, with 2 read as -1, is the first base-3 digit of the fraction
 * t / 3^(i+1) + 1/3, less one. With 16 bits and rounding up, that fraction is too large by less
 * than 243 / 2^16: not enough to reach the next multiple of 1/243. */
#define TRIT_FRACTION(power) (65536 / (power) + 1)

/* Polynomials with coefficients in {-1, 0, 1}, from consecutive nonces. */
void sample_ternary(short_poly s[SECRET_POLYS], const uint8_t sigma[LONG_SEED_BYTES],
                    uint16_t nonce);

#endif
