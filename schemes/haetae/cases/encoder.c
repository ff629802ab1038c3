/* SPDX-License-Identifier: MIT */
#include "encoder.h"

#include <stdlib.h>
#include <string.h>

#include "challenge.h"
#include "pqrig_byte_order.h"
#include "tables.h"

#define SLOTS 1024

static const rans_symbol *symbol_of(stream_kind kind, int32_t value) {
    if (kind == HINT_STREAM)
        return abs(value) > CUT_H ? NULL : &hint_symbols[value < 0 ? value + HINT_SYMBOLS : value];
    const int32_t high = round_shift(value, 8);
    return abs(high) > CUT_Z ? NULL : &z_symbols[high + CUT_Z];
}

uint32_t encode_symbol(uint32_t x, const rans_symbol *s) {
    return x / s->frequency * SLOTS + x % s->frequency + s->first_slot;
}

bool encode_stream(stream *out, stream_kind kind, const poly values[], stream_flaw flaw) {
    uint8_t *const end = out->bytes + sizeof out->bytes, *start = end;
    uint32_t x = LOW_STATE + (flaw == WRONG_LAST_STATE);
    if (flaw == SPARE_BYTE)
        *--start = 0;
    for (unsigned at = N * (kind == Z_STREAM ? L : K); at-- > 0;) {
        const rans_symbol *s = symbol_of(kind, values[at / N].at[at % N]);
        if (!s)
            return false;
        uint32_t limit = HIGH_STATE / SLOTS * s->frequency;
        if (at == 0 && flaw == LOW_FIRST_STATE)
            limit /= 256;
        if (at == 0 && flaw == HIGH_FIRST_STATE)
            limit *= 2;
        for (; x >= limit; x >>= 8)
            *--start = (uint8_t)x;
        x = encode_symbol(x, s);
    }
    store_le32(start -= 4, x);
    out->length = (size_t)(end - start);
    memmove(out->bytes, start, out->length);
    return true;
}

int32_t signed_hint(int32_t w1, int32_t u) {
    return (w1 - high_part(u) + 3 * HIGH_MODULUS / 2) % HIGH_MODULUS - HIGH_MODULUS / 2;
}
