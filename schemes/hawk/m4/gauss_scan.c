/* SPDX-License-Identifier: MIT */
/* Four samples to a word. gauss_ranks is in assembly. */
#include <arm_acle.h>

#include "gauss.h"

uint32_t gauss_from_ranks(small_pair *x, const binary_pair *t) {
    int32_t norm = 0;
    for (size_t i = 0; i < 2 * BINARY_WORDS; i++) {
        const uint32_t parities = t->half[i / BINARY_WORDS][i % BINARY_WORDS];
        for (unsigned at = 0; at < 32; at += 4) {
            uint32_t word;
            __builtin_memcpy(&word, &x->all[32 * i + at], sizeof word);
            const uint32_t sizes = (word & INT8_MAX * BYTE_ONES) +
                                   ((word & BYTE_ONES) ^ bits_to_bytes(parities >> at));
            const int32_t even = (int32_t)(sizes & 0x00ff00ff),
                          odd = (int32_t)(sizes >> 8 & 0x00ff00ff);
            norm = __smlad(odd, odd, __smlad(even, even, norm));
            const uint32_t negated = __usub8(0, sizes);
            __uadd8(word, word); /* the signs carry into the flags that select */
            word = __sel(negated, sizes);
            __builtin_memcpy(&x->all[32 * i + at], &word, sizeof word);
        }
    }
    return (uint32_t)norm;
}
