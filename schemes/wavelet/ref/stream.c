/* SPDX-License-Identifier: MIT */
#include "stream.h"

#include "packed.h"
#include "pqrig_bounds.h"

void stream_start(stream *coins, const uint8_t *seed, size_t length) {
    shake256_absorb(&coins->sponge, seed, length);
    coins->used = SHAKE256_RATE;
}

void append_uniform(trits *v, size_t length, stream *coins, size_t count) {
    while (count > 0) {
        refill_if_spent(coins);
        /* No more bytes are looked at than could be needed, so none is wasted. */
        const size_t offered = LESSER(SHAKE256_RATE - coins->used, packed_bytes(count));
        uint8_t *const bytes = coins->block + coins->used;
        size_t kept = 0;
        for (size_t i = 0; i < offered; i++) {
            const uint8_t byte = bytes[i];
            bytes[kept] = byte;
            kept += byte < PACKED_LIMIT;
        }
        coins->used += offered;
        const size_t found = LESSER(5 * kept, count);
        append_packed(v, length, bytes, found);
        length += found;
        count -= found;
    }
}

void draw_trits(trits *v, stream *coins, size_t count) {
    v[0] = ZERO_TRITS;
    append_uniform(v, 0, coins, count);
}

void draw_signs(trits *v, stream *coins, size_t count) {
    for (size_t i = 0; i < WORDS(count); i++)
        v[i] = (trits){draw_number(coins, 8), UINT64_MAX};
    if (count % 64)
        v[count / 64] = first_trits(v[count / 64], count % 64);
}

static size_t draw_below(stream *coins, uint32_t bound) {
    for (;;) {
        const uint32_t number = (uint32_t)draw_number(coins, 2);
        if (number - number % bound + bound <= 1 << 16) /* it is in a whole run of `bound` */
            return number % bound;
    }
}

void draw_sample(uint16_t *items, size_t count, size_t wanted, stream *coins) {
    PQRIG_ASSERT(wanted <= count);
    for (size_t i = 0; i < wanted; i++) {
        const size_t chosen = i + draw_below(coins, (uint32_t)(count - i));
        const uint16_t item = items[chosen];
        items[chosen] = items[i];
        items[i] = item;
    }
}
