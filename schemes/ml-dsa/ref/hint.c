/* SPDX-License-Identifier: MIT */
#include "hint.h"

#include <string.h>

#include "crypto_declassify.h"

bool hint_bit_pack(uint8_t y[OMEGA + K], const hint h[K]) {
    /* h follows from c, t and a z that is independent of s1 and s2. */
    crypto_declassify(h, K * sizeof *h);
    memset(y, 0, OMEGA + K);
    unsigned index = 0;
    for (unsigned i = 0; i < K; i++) {
        for (unsigned word = 0; word < N / 32; word++) {
            for (uint32_t ones = h[i].words[word]; ones != 0; ones &= ones - 1) {
                if (index == OMEGA)
                    return false;
                y[index++] = (uint8_t)(32 * word + __builtin_ctz(ones));
            }
        }
        y[OMEGA + i] = (uint8_t)index;
    }
    return true;
}

bool hint_bit_unpack(hint h[K], const uint8_t y[OMEGA + K]) {
    memset(h, 0, K * sizeof *h);
    unsigned index = 0;
    for (unsigned i = 0; i < K; i++) {
        const unsigned first = index, end = y[OMEGA + i];
        if (end < first || end > OMEGA)
            return false;
        for (; index < end; index++) {
            if (index > first && y[index - 1] >= y[index])
                return false;
            h[i].words[y[index] / 32] |= UINT32_C(1) << y[index] % 32;
        }
    }
    for (; index < OMEGA; index++)
        if (y[index] != 0)
            return false;
    return true;
}
