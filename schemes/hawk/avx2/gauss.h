/* SPDX-License-Identifier: MIT */
/* The sampler's table, for a binary search in registers. */
#ifndef HAWK_GAUSS_H
#define HAWK_GAUSS_H

#include "vector.h"

/* Eight rows of the portable code's table: bits 0 to 31, 32 to 62, and 63 to 77. Bit 31 is flipped,
 * to suit a signed comparison. No `middle` is INT32_MAX, so a borrow can be added to it. */
typedef struct {
    _Alignas(32) uint32_t low[8], middle[8], top[8];
} gauss_nodes;

/* The rows of each parity, padded with zeros to 15, make a tree of four levels. A node's number in
 * its level is the parity, followed by a bit for each comparison so far. The last level has 16
 * nodes, and takes two entries. */
extern const gauss_nodes gauss_tree[5];

/* Sixteen samples of 16 bits, with the parities t, from the next five lanes of the stream. Sample
 * 4j + k takes word k of substream j, and field k of that substream's fifth word. */
vector gauss_sixteen(const vector words[5], uint16_t t);

#endif
