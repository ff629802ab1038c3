/* SPDX-License-Identifier: MIT */
#include <string.h>

#include "binary.h"

#include "pqrig_wipe.h"

/* Horner's rule over the 32 places in a word. Within a place, each set bit of h adds a, rotated by
 * whole words. */
void add_binary_products(binary_pair *t, const binary_pair *a, const uint32_t h[BINARY_WORDS]) {
    uint32_t sum[BINARY_WORDS], twice[2 * BINARY_WORDS];
    for (size_t half = 0; half < 2; half++) {
        memset(sum, 0, sizeof sum);
        memcpy(twice, a->half[half], BINARY_BYTES);
        memcpy(twice + BINARY_WORDS, a->half[half], BINARY_BYTES);
        for (unsigned place = 32; place-- > 0;) {
            uint32_t below = sum[BINARY_WORDS - 1];
            for (size_t i = 0; i < BINARY_WORDS; i++) {
                const uint32_t word = sum[i];
                sum[i] = word << 1 | below >> 31;
                below = word;
            }
            for (size_t j = 0; j < BINARY_WORDS; j++)
                if (h[j] >> place & 1)
                    for (size_t i = 0; i < BINARY_WORDS; i++)
                        sum[i] ^= twice[BINARY_WORDS - j + i];
        }
        for (size_t i = 0; i < BINARY_WORDS; i++)
            t->half[half][i] ^= sum[i];
    }
    PQRIG_WIPE(sum);
    PQRIG_WIPE(twice);
}
