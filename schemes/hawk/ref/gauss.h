/* SPDX-License-Identifier: MIT */
/* The sampler's table, and the bytes that it is compared with. */
#ifndef HAWK_GAUSS_H
#define HAWK_GAUSS_H

/* Row k is 2^78 Pr(|x| >= k + 2) among the integers x of k's parity, rounded down. So the tables
 * for even and for odd x take turns, and the rows decrease. A random number that is below exactly
 * r rows, its rank, stands for the magnitude r or r + 1, whichever has the parity wanted.
 *
 * The first GAUSS_LONG_ROWS reach 2^63, and the last GAUSS_SHORT_ROWS are below 2^32. */
#if HAWK_SET == 256
#define GAUSS_ROWS       19
#define GAUSS_LONG_ROWS  8
#define GAUSS_SHORT_ROWS 4
#else
#define GAUSS_ROWS       25
#define GAUSS_LONG_ROWS  10
#define GAUSS_SHORT_ROWS 6
#endif

/* A group of bytes from one substream gives four consecutive samples. It is four words of 64 bits,
 * each the low 63 bits of a number under a sign bit, then four of 16 bits, each with the number's
 * top 15 bits. The substream's next group gives the samples GROUP_STRIDE places on. */
#define GROUP_BYTES  40
#define GROUP_STRIDE 16
#define BATCH_GROUPS 16

#ifndef __ASSEMBLER__
#include <stdint.h>

#include "sample.h"

typedef struct {
    uint64_t low[4];
    uint16_t top[4];
} gauss_group;

typedef struct {
    uint32_t low, middle, top; /* bits 0 to 31, 32 to 62, and 63 to 77 */
} gauss_row;

extern const gauss_row gauss_table[GAUSS_ROWS];

/* Writes a byte for each sample of a batch: its rank, and its sign in bit 7. */
void gauss_ranks(uint8_t *ranks, const gauss_group groups[BATCH_GROUPS]);

/* Turns those bytes into x, in place. Returns its squared length. */
uint32_t gauss_from_ranks(small_pair *x, const binary_pair *t);
#endif

#endif
