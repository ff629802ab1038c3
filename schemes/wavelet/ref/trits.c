/* SPDX-License-Identifier: MIT */
#include "trits.h"

#define EVEN_PLACES 0x5555555555555555

void append_range(trits *v, size_t length, const trits *from, size_t start, size_t end) {
    for (size_t at = start; at < end; at += 64)
        append(v, length + at - start, window(from, at, end));
}

size_t weight_of(const trits *v, size_t words) {
    size_t weight = 0;
    for (size_t i = 0; i < words; i++)
        weight += (size_t)__builtin_popcountll(v[i].lo);
    return weight;
}

void hat(trits *v, size_t count) {
    for (size_t i = 0; i < WORDS(count); i++) {
        const trits even = masked(v[i], EVEN_PLACES);
        const trits odd = masked(shifted_down(v[i], 1), EVEN_PLACES);
        v[i] = merged(add(even, odd), shifted_up(subtract(even, odd), 1));
    }
    if (count % 2) /* the last trit has been paired with a zero, and so copied */
        v[count / 64] = first_trits(v[count / 64], count % 64);
}
