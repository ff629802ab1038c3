/* SPDX-License-Identifier: MIT */
/* The doubles that rows.c works on at once. Their number changes no result. */
#ifndef SQUIRRELS_LANES_H
#define SQUIRRELS_LANES_H

#include "avx2_intrinsics.h"
#include "words.h"

#define LANE_COUNT 4

typedef __m256d_u lanes;

static inline lanes lanes_from_integers(const integer *x) {
    return _mm256_cvtepi32_pd(_mm_loadu_si128((const __m128i_u *)x));
}

#endif
