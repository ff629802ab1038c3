/* SPDX-License-Identifier: MIT */
#ifndef ML_DSA_ZETAS_H
#define ML_DSA_ZETAS_H

#include "vector.h"

/* Constant factors, centred modulo Q, each with its fraction round(2^32 factor / Q). */
typedef struct {
    int32_t factor, fraction;
} twiddle;

typedef struct {
    _Alignas(32) int32_t factors[LANES], fractions[LANES];
} lane_twiddles;

/* ZETA^BitRev8(m), for the layers in which a vector has one twiddle factor. */
extern const twiddle zetas[VECTORS];

/* For each pair of vectors, the layers with len = 4, 2 and 1, in the lanes that ntt.c has then.
 * The inverse transform's are mirrored. */
extern const lane_twiddles forward_lanes[VECTORS / 2][3], inverse_lanes[VECTORS / 2][3];

/* 2^32 / N, which also undoes dot_product's Montgomery factor; and that times zetas[1]. */
extern const twiddle final_scales[2];

#endif
