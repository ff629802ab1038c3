/* SPDX-License-Identifier: MIT */
/* As many words as the processor adds at once: here, one. The matrix kernels are written on this
 * type, so a vector unit needs only its own version of this file. */
#ifndef WAVE_WIDE_H
#define WAVE_WIDE_H

#include "trits.h"

#define WIDE_WORDS 1

typedef trits wide;

DEFINE_ARITHMETIC(wide, wide_add, wide_subtract, wide_multiply)

INLINE wide wide_load(const trits *words) {
    return *words;
}

INLINE void wide_store(trits *words, wide value) {
    *words = value;
}

/* The sum of its words. */
INLINE trits wide_fold(wide value) {
    return value;
}

#endif
