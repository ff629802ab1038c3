/* SPDX-License-Identifier: MIT */
/* Tables of tables.h, as tools/tables/haetae_m4.py lays them out for the assembly. A group is the
 * twiddles of one block in two or three layers: its root, then their children. */
#ifndef HAETAE_M4_TABLES_H
#define HAETAE_M4_TABLES_H

#include "tables.h"

/* ntt_twiddles 1 to 3, ntt_scale and ntt_scaled_root. */
extern const twiddle ntt_outer_twiddles[5];

/* The blocks of layer 3, then those of layer 6. */
extern const twiddle ntt_groups[7 * (4 + 32)];

/* The blocks of layers 3, 5 and 7, times 2^14. */
extern const complex_int fft_groups[3 * (4 + 16 + 64)];

/* Each entry in both halves of a word. */
extern const uint32_t cdt_pairs[CDT_ENTRIES];

#endif
