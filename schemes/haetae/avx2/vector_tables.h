/* SPDX-License-Identifier: MIT */
/* Tables of tables.h, as tools/tables/haetae_avx2.py lays them out for vectors. */
#ifndef HAETAE_VECTOR_TABLES_H
#define HAETAE_VECTOR_TABLES_H

#include "tables.h"
#include "vector.h"

/* For the narrow layers of layers.h: by block, node, member of the pair, and lane. */
#define BLOCKS           4
#define NODES            7
#define LANE_TABLE_WORDS (BLOCKS * NODES * 2 * LANES)
extern const int32_t ntt_lane_twiddles[LANE_TABLE_WORDS], fft_lane_roots[LANE_TABLE_WORDS];

/* Each entry twice, with its top bit flipped. */
extern const uint32_t cdt_pairs[CDT_ENTRIES];

#endif
