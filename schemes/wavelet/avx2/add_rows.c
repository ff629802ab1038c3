/* SPDX-License-Identifier: MIT */
/* Rows are sorted by their sign, so that no branch has to guess it, and taken several at a time, so
 * that the sum is loaded and stored less often. Memory then sets the pace. */
#include "pqrig_bounds.h"
#include "products.h"
#include "row.h"
#include "wide.h"

#define PAIRS 2 /* in one pass, each of a row to add and a row to subtract */
#define AHEAD 4 /* pairs between a prefetch and its use */

/* Lists the places of the set bits, from `base`; returns the end of the list. */
INLINE uint16_t *list_bits(uint16_t *list, uint64_t bits, size_t base) {
    for (; bits; bits &= bits - 1)
        *list++ = (uint16_t)(base + (size_t)__builtin_ctzll(bits));
    return list;
}

INLINE void add_pairs(trits *sum, const trits *matrix, size_t words, const uint16_t *ones,
                      const uint16_t *twos) {
    size_t i = 0;
    for (; i + WIDE_WORDS <= words; i += WIDE_WORDS) {
        wide total = wide_load(sum + i);
        for (size_t p = 0; p < PAIRS; p++) {
            __builtin_prefetch(matrix + ones[p + AHEAD] * words + i);
            __builtin_prefetch(matrix + twos[p + AHEAD] * words + i);
            total = wide_add(total, wide_subtract(wide_load(matrix + ones[p] * words + i),
                                                  wide_load(matrix + twos[p] * words + i)));
        }
        wide_store(sum + i, total);
    }
    for (; i < words; i++) {
        trits total = sum[i];
        for (size_t p = 0; p < PAIRS; p++) {
            __builtin_prefetch(matrix + ones[p + AHEAD] * words + i);
            __builtin_prefetch(matrix + twos[p + AHEAD] * words + i);
            total = add(total, subtract(matrix[ones[p] * words + i], matrix[twos[p] * words + i]));
        }
        sum[i] = total;
    }
}

void add_rows(trits *sum, const trits *x, const trits *matrix, size_t count, size_t words) {
    PQRIG_ASSERT(count <= N);
    uint16_t ones[N], twos[N], *ones_end = ones, *twos_end = twos;
    for (size_t i = 0; i < WORDS(count); i++) {
        ones_end = list_bits(ones_end, x[i].lo ^ x[i].hi, 64 * i);
        twos_end = list_bits(twos_end, x[i].hi, 64 * i);
    }
    const uint16_t *one = ones, *two = twos;
    for (; LESSER(ones_end - one, twos_end - two) >= PAIRS + AHEAD; one += PAIRS, two += PAIRS)
        add_pairs(sum, matrix, words, one, two);
    for (; one < ones_end; one++)
        add_row(sum, matrix + *one * words, words);
    for (; two < twos_end; two++)
        subtract_row(sum, matrix + *two * words, words);
}
