/* SPDX-License-Identifier: MIT */
/* The reference's candidates, for a block of each of four streams: a stream to a lane. */
#ifndef HAETAE_CANDIDATES_H
#define HAETAE_CANDIDATES_H

#include "streams.h"

#define CANDIDATE_BYTES 17
#define CANDIDATES      8

/* A square is low + 2^SQUARE_SPLIT high. Both parts are below 2^55.1, so a lane can add up 2^8.9.
 */
#define SQUARE_SPLIT 28

typedef struct {
    u64x4 magnitude[CANDIDATES];
    u64x4 square_low[CANDIDATES], square_high[CANDIDATES];
    i64x4 accepted[CANDIDATES]; /* -1 or 0 */
} candidates;

/* `carried` is the last word of the block before. */
void try_candidates(candidates *out, const keccakx4_state *streams, const u64x4 *carried);

#endif
