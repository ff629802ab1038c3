/* SPDX-License-Identifier: MIT */
/* A comb with four teeth. h is public, so its nibbles may index a table of the multiples of a. */
#include <string.h>

#include "binary.h"
#include "pqrig_wipe.h"

#define COMB_WORDS 8

/* sum ^= the COMB_WORDS words at byte offsets[j] + 4 (BINARY_WORDS - j) of `table`, for each j. */
void add_comb_rows(uint32_t sum[COMB_WORDS], const uint32_t *table,
                   const uint16_t offsets[BINARY_WORDS]);

static inline void rotate(uint32_t *out, const uint32_t *a, unsigned count) {
    uint32_t below = a[BINARY_WORDS - 1];
#pragma GCC unroll 8
    for (size_t i = 0; i < BINARY_WORDS; i++) {
        const uint32_t word = a[i];
        out[i] = word << count | below >> (32 - count);
        below = word;
    }
}

/* Row u is u(X) a, twice over, so that a rotation by words is an offset. */
static void tabulate(uint32_t table[16][2 * BINARY_WORDS], const uint32_t a[BINARY_WORDS]) {
    uint32_t below = a[BINARY_WORDS - 1];
    for (size_t i = 0; i < BINARY_WORDS; below = a[i++]) {
        uint32_t shifted[4] = {a[i]}, multiple = 0;
        for (unsigned count = 1; count < 4; count++)
            shifted[count] = a[i] << count | below >> (32 - count);
        /* In the order of a Gray code, each row is one term away from the last. */
        for (unsigned step = 1; step <= 16; step++) {
            const unsigned row = (step - 1) ^ (step - 1) >> 1;
            table[row][i] = table[row][BINARY_WORDS + i] = multiple;
            multiple ^= shifted[__builtin_ctz(step) % 4];
        }
    }
}

void add_binary_products(binary_pair *t, const binary_pair *a, const uint32_t h[BINARY_WORDS]) {
    uint32_t table[16][2 * BINARY_WORDS], sum[BINARY_WORDS];
    uint16_t offsets[8][BINARY_WORDS];
    for (size_t j = 0; j < BINARY_WORDS; j++)
        for (unsigned place = 0; place < 8; place++)
            offsets[place][j] = (uint16_t)((h[j] >> 4 * place & 15) * sizeof table[0]);
    for (size_t half = 0; half < 2; half++) {
        tabulate(table, a->half[half]);
        memset(sum, 0, sizeof sum);
#pragma GCC unroll 1
        for (unsigned place = 8; place-- > 0;) {
            rotate(sum, sum, 4);
            for (size_t i = 0; i < BINARY_WORDS; i += COMB_WORDS)
                add_comb_rows(sum + i, table[0] + i, offsets[place]);
        }
        for (size_t i = 0; i < BINARY_WORDS; i++)
            t->half[half][i] ^= sum[i];
    }
    PQRIG_WIPE(table);
    PQRIG_WIPE(sum);
}
