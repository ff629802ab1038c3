/* SPDX-License-Identifier: MIT */
#include <string.h>

#include "encoding.h"
#include "pqrig_bounds.h"

static void set_bit(uint8_t *code, size_t at, uint32_t bit) {
    code[at >> 3] |= (uint8_t)(bit << (7 - (at & 7)));
}

size_t encode(uint8_t *code, size_t room, const int32_t s[N]) {
    PQRIG_ASSERT_ABS_LT(s, N, MAGNITUDE_LIMIT);
    size_t at = 0;
    memset(code, 0, room);
    for (size_t i = 0; i < N; i++) {
        const uint32_t magnitude = (uint32_t)(s[i] < 0 ? -s[i] : s[i]);
        const size_t stop = at + 1 + LOW_BITS + (magnitude >> LOW_BITS);
        if (stop >= 8 * room)
            return 0;
        set_bit(code, at, s[i] < 0);
        for (size_t bit = 0; bit < LOW_BITS; bit++)
            set_bit(code, at + LOW_BITS - bit, magnitude >> bit & 1);
        set_bit(code, stop, 1);
        at = stop + 1;
    }
    return (at + 7) >> 3;
}
