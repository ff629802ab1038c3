/* SPDX-License-Identifier: MIT */
#include "pqrig_bounds.h"
#include "pqrig_wipe.h"
#include "sample.h"
#include "stream.h"

#define PER_WORD        (64 / FG_COINS) /* coefficients from a word of the stream */
#define SUBSTREAM_WORDS (2 * N / PER_WORD / SUBSTREAMS)

/* Replaces each field of FG_COINS bits by the number of ones in it. */
static uint32_t count_ones(uint32_t x) {
    x -= x >> 1 & 0x55555555;
    x = (x & 0x33333333) + (x >> 2 & 0x33333333);
    if (FG_COINS >= 8)
        x = (x + (x >> 4)) & 0x0f0f0f0f;
    if (FG_COINS >= 16)
        x = (x + (x >> 8)) & 0x00ff00ff;
    return x;
}

void expand_fg(small_pair *fg, const uint8_t seed[SEED_BYTES]) {
    stream coins;
    uint32_t words[SUBSTREAM_WORDS][2];
    stream_open(&coins, seed, SEED_BYTES);
    for (uint8_t substream = 0; substream < SUBSTREAMS; substream++) {
        stream_choose(&coins, substream);
        stream_read(&coins, words, sizeof words);
        for (size_t i = 0; i < SUBSTREAM_WORDS; i++) {
            int8_t *out = fg->all + (SUBSTREAMS * i + substream) * PER_WORD;
            for (size_t half = 0; half < 2; half++) {
                const uint32_t counts = count_ones(words[i][half]);
                for (unsigned at = 0; at < 32; at += FG_COINS)
                    *out++ = (int8_t)((counts >> at & ((1 << FG_COINS) - 1)) - FG_COINS / 2);
            }
        }
    }
    PQRIG_WIPE(coins);
    PQRIG_WIPE(words);
    PQRIG_ASSERT_ABS_LE(fg->all, 2 * N, FG_COINS / 2);
}
