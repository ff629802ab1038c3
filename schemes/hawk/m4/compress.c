/* SPDX-License-Identifier: MIT */
#include <arm_acle.h>

#include "response.h"

/* Two coefficients to a word. Saturation changes one only if it is out of range. */
bool compress_w(int16_t w[N]) {
    int32_t changed = 0, pair;
#pragma GCC unroll 4
    for (int16_t *at = w; at < w + N; at += 2) {
        __builtin_memcpy(&pair, at, sizeof pair);
        pair = __shsub16(0x00010001, pair);
        changed |= pair ^ __ssat16(pair, S1_BITS + 1);
        __builtin_memcpy(at, &pair, sizeof pair);
    }
    return changed == 0;
}
