/* SPDX-License-Identifier: MIT */
#include "rice.h"

#include <string.h>

#include "params.h"
#include "pqrig_bounds.h"

static uint32_t folded(int32_t value) {
    return (uint32_t)(value ^ value >> 31);
}

size_t rice_encode(uint8_t *out, size_t size, const int16_t *values, size_t count, unsigned low) {
    PQRIG_ASSERT(count % 32 == 0 && count <= N && 5 <= low && low <= RICE_MAX_LOW);
    size_t length = count * (low + 2);
    for (size_t i = 0; i < count; i++)
        length += folded(values[i]) >> low;
    if (length > 8 * size)
        return 0;

    memset(out, 0, size);
    uint8_t *binary = out + count / 8;
    uint32_t pending = 0, held = 0;
    size_t at = count * (low + 1);
    for (size_t i = 0; i < count; i++) {
        out[i / 8] |= (uint8_t)((values[i] < 0) << i % 8);
        pending |= (folded(values[i]) & ((1u << low) - 1)) << held;
        for (held += low; held >= 8; held -= 8, pending >>= 8)
            *binary++ = (uint8_t)pending;
        at += folded(values[i]) >> low;
        out[at / 8] |= (uint8_t)(1 << at % 8);
        at++;
    }
    return length;
}

size_t rice_decode(int16_t *values, size_t count, const uint8_t *in, size_t size, unsigned low,
                   unsigned bits) {
    PQRIG_ASSERT(count % 32 == 0 && count <= N && bits <= low + 4);
    size_t at = count * (low + 1);
    if (at > 8 * size)
        return 0;
    const uint8_t *binary = in + count / 8;
    uint32_t pending = 0, held = 0;
    for (size_t i = 0; i < count; i++) {
        for (; held < low; held += 8)
            pending |= (uint32_t)*binary++ << held;
        uint32_t value = pending & ((1u << low) - 1);
        pending >>= low;
        held -= low;
        for (;; at++, value += 1u << low) {
            if (at == 8 * size || value >> bits)
                return 0;
            if (in[at / 8] >> at % 8 & 1)
                break;
        }
        at++;
        values[i] = (int16_t)(value ^ -(uint32_t)(in[i / 8] >> i % 8 & 1));
    }
    return at;
}
