/* SPDX-License-Identifier: MIT */
#include "encoding.h"
#include "pqrig_byte_order.h"

/* The bits from `at` on, at the top of a word: at least 25, where a coefficient has at most 22.
 * Past the end they are zeros. */
static uint32_t window_at(const uint8_t *code, size_t length, size_t at) {
    const size_t first = at >> 3;
    uint32_t bits = 0;
    if (first + 4 <= length)
        bits = load_be32(code + first);
    else
        for (size_t i = first; i < length; i++)
            bits |= (uint32_t)code[i] << (24 - 8 * (i - first));
    return bits << (at & 7);
}

bool decode(int32_t s[N], const uint8_t *code, size_t length) {
    size_t at = 0;
    for (size_t i = 0; i < N; i++) {
        const uint32_t window = window_at(code, length, at), unary = window << (1 + LOW_BITS);
        if (unary >> (32 - UNARY_LIMIT) == 0)
            return false;
        const int high = __builtin_clz(unary);
        const int32_t magnitude = high << LOW_BITS | (int32_t)(window << 1 >> (32 - LOW_BITS));
        const int32_t sign = (int32_t)window >> 31;
        if (magnitude + sign < 0) /* minus zero */
            return false;
        s[i] = (magnitude ^ sign) - sign;
        at += 2 + LOW_BITS + (size_t)high;
    }
    return (at + 7) >> 3 == length && window_at(code, length, at) == 0;
}
