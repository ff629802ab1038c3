/* SPDX-License-Identifier: MIT */
#include "response.h"

bool compress_w(int16_t w[N]) {
    uint32_t biased = 0;
    for (size_t i = 0; i < N; i++) {
        w[i] = (int16_t)((1 - w[i]) >> 1);
        biased |= (uint32_t)(w[i] + (1 << S1_BITS));
    }
    return biased < 2u << S1_BITS;
}
