/* SPDX-License-Identifier: MIT */
/* The doubles that rows.c works on at once. Their number changes no result. */
#ifndef SQUIRRELS_LANES_H
#define SQUIRRELS_LANES_H

#include "words.h"

#define LANE_COUNT 2

typedef double lanes __attribute__((vector_size(8 * LANE_COUNT))) IN_PLACE;

static inline lanes lanes_from_integers(const integer *x) {
    typedef int32_t pair __attribute__((vector_size(4 * LANE_COUNT))) IN_PLACE;
    return __builtin_convertvector(*(const pair *)x, lanes);
}

#endif
