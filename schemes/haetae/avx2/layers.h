/* SPDX-License-Identifier: MIT */
/* What the NTT and the key test's FFT share: the order of their last six layers.
 *
 * After two layers, a polynomial is four independent blocks of eight vectors. Three wide layers
 * pair whole vectors of a block. Transposing it makes the three narrow layers do the same, with a
 * twiddle for each lane. Three layers have seven twiddles, numbered 1 to 7 as the nodes of a tree
 * are: the layer at depth d uses those from 2^d on. */
#ifndef HAETAE_LAYERS_H
#define HAETAE_LAYERS_H

#include "vector.h"
#include "vector_tables.h"

#define EACH_BUTTERFLY(depth, i)                                                                   \
    UNROLLED for (unsigned depth = 0; depth < 3; depth++) UNROLLED for (unsigned i = 0; i < 4; i++)

/* Of butterfly i in the layer at this depth: which of the layer's twiddles, and which vectors. */
INLINE unsigned branch(unsigned depth, unsigned i) {
    return i >> (2 - depth);
}

INLINE unsigned upper(unsigned depth, unsigned i) {
    return i + branch(depth, i) * (4 >> depth);
}

INLINE unsigned lower(unsigned depth, unsigned i) {
    return upper(depth, i) + (4 >> depth);
}

/* The index of a wide layer's twiddle, in the tables of tables.h. */
INLINE unsigned wide_index(unsigned block, unsigned depth, unsigned branch) {
    return ((BLOCKS + block) << depth) + branch;
}

/* The two vectors of a narrow layer's twiddle, in a table of vector_tables.h. */
INLINE const u32x8 *narrow_pair(const int32_t *table, unsigned block, unsigned depth,
                                unsigned branch) {
    return (const u32x8 *)table + 2 * (NODES * block + (1 << depth) - 1 + branch);
}

INLINE void transpose(u32x8 x[LANES]) {
    __m256i pairs[LANES], quads[LANES];
    UNROLLED for (unsigned i = 0; i < LANES; i += 2) {
        pairs[i] = _mm256_unpacklo_epi32((__m256i)x[i], (__m256i)x[i + 1]);
        pairs[i + 1] = _mm256_unpackhi_epi32((__m256i)x[i], (__m256i)x[i + 1]);
    }
    UNROLLED for (unsigned i = 0; i < LANES; i += 2) {
        const unsigned from = i / 4 * 4 + i % 4 / 2;
        quads[i] = _mm256_unpacklo_epi64(pairs[from], pairs[from + 2]);
        quads[i + 1] = _mm256_unpackhi_epi64(pairs[from], pairs[from + 2]);
    }
    UNROLLED for (unsigned i = 0; i < 4; i++) {
        x[i] = (u32x8)_mm256_permute2x128_si256(quads[i], quads[i + 4], 0x20);
        x[i + 4] = (u32x8)_mm256_permute2x128_si256(quads[i], quads[i + 4], 0x31);
    }
}

#endif
