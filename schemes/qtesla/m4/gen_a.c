/* SPDX-License-Identifier: MIT */
/* GenA: rejection sampling on public data. */
#include <string.h>

#include "pqrig_bounds.h"
#include "sample.h"

void gen_a_start(a_stream *stream, const uint8_t seed[SEED_BYTES]) {
    cshake128_simple_absorb(&stream->first_stream, 0, seed, SEED_BYTES);
    stream->seed = seed;
    stream->blocks = stream->next = stream->kept = 0;
}

/* Moves the words that are below Q once cut to Q_BITS bits to the front; returns their number. */
static unsigned keep_uniform(uint32_t *words, unsigned count) {
    uint32_t *kept = words;
#pragma GCC unroll 2
    for (unsigned i = 0; i < count; i++) {
        const uint32_t candidate = words[i] & ((1u << Q_BITS) - 1);
        if (candidate < Q)
            *kept++ = candidate;
    }
    return (unsigned)(kept - words);
}

/* The first stream is never enough: about 47 (p-I) or 132 (p-III) short ones follow. */
static void draw_block(a_stream *stream) {
    uint8_t *bytes = (uint8_t *)stream->words;
    unsigned length = SHAKE128_RATE;
    if (stream->blocks++ < GEN_A_BLOCKS) {
        cshake128_simple_squeezeblocks(bytes, 1, &stream->first_stream);
    } else {
        const uint16_t tag = (uint16_t)(stream->blocks - GEN_A_BLOCKS);
        length = GEN_A_REFILL_BYTES;
        cshake128_simple(bytes, length, tag, stream->seed, SEED_BYTES);
    }
    stream->next = 0;
    stream->kept = keep_uniform(stream->words, length / 4);
}

void gen_a_read(int32_t *a_hat, unsigned count, a_stream *stream) {
    while (count > 0) {
        if (stream->next == stream->kept)
            draw_block(stream);
        const unsigned unread = stream->kept - stream->next;
        const unsigned part = count < unread ? count : unread;
        memcpy(a_hat, stream->words + stream->next, part * sizeof *a_hat);
        PQRIG_ASSERT_RANGE(a_hat, part, 0, Q - 1);
        stream->next += part;
        a_hat += part;
        count -= part;
    }
}
