/* SPDX-License-Identifier: MIT */
/* Blocked elimination. Pivots are found for a panel of 64 columns by looking at that word alone.
 * The rest of the matrix then gets one update of rank 64, by the method of the Four Russians: all
 * 81 combinations of every four pivot rows are tabled, a strip at a time so that the tables stay in
 * cache, and each row adds 16 entries where it would have added 43 rows. */
#include <stdlib.h>

#include "matrix.h"
#include "pqrig_bounds.h"
#include "pqrig_wipe.h"
#include "tables.h"

#define GROUP        4
#define GROUPS       (64 / GROUP)
#define COMBINATIONS 81
#define ROWS_AHEAD   4 /* the stride is too long for the processor's own prefetcher */

typedef struct {
    wide part[STRIP_WIDES];
} strip;

typedef struct {
    _Alignas(64) strip tables[GROUPS][COMBINATIONS];
    uint8_t entries[R][GROUPS]; /* which entry of each table a row adds; none has more rows */
} workspace;

/* A reduced basis of the panel's rows, indexed by pivot column. */
typedef struct {
    uint64_t columns;
    trits basis[64];
    trits combination[64]; /* the same, as combinations of the rows that were chosen */
} panel;

#define FOR_EACH_BIT(place, bits)                                                                  \
    for (uint64_t rest = (bits), place; rest && (place = __builtin_ctzll(rest), 1);                \
         rest &= rest - 1)

static trits unit_word(size_t place) {
    return (trits){0, (uint64_t)1 << place};
}

static void swap_rows(matrix m, size_t a, size_t b) {
    for (size_t i = 0; a != b && i < m.stride; i++) {
        const trits word = row_of(m, a)[i];
        row_of(m, a)[i] = row_of(m, b)[i];
        row_of(m, b)[i] = word;
    }
}

/* Chooses rows from `top` down that span this word of all of them, and moves them up to `top`.
 * Returns their number. The leading columns of a basis do not depend on which rows gave it, so
 * these are the pivots that a search column by column would find. */
static size_t find_pivots(panel *p, matrix m, size_t top, size_t word) {
    size_t count = 0;
    p->columns = 0;
    for (size_t row = top; row < m.rows && count < 64; row++) {
        trits x = row_of(m, row)[word], combination = unit_word(count);
        FOR_EACH_BIT(column, x.lo & p->columns) {
            const trits factor = repeated(trit_of(x, column));
            x = subtract(x, multiply(factor, p->basis[column]));
            combination = subtract(combination, multiply(factor, p->combination[column]));
        }
        if (x.lo == 0)
            continue;
        const unsigned lead = (unsigned)__builtin_ctzll(x.lo);
        const trits inverse = repeated(trit_of(x, lead)); /* 1 and 2 are their own */
        p->basis[lead] = x = multiply(inverse, x);
        p->combination[lead] = combination = multiply(inverse, combination);
        FOR_EACH_BIT(column, p->columns) {
            const trits factor = repeated(trit_of(p->basis[column], lead));
            p->basis[column] = subtract(p->basis[column], multiply(factor, x));
            p->combination[column] =
                subtract(p->combination[column], multiply(factor, combination));
        }
        p->columns |= (uint64_t)1 << lead;
        swap_rows(m, row, top + count++);
    }
    return count;
}

static void choose_entries(uint8_t entries[GROUPS], trits factors) {
    for (size_t g = 0; g < GROUPS; g++, factors = shifted_down(factors, GROUP))
        entries[g] = bits_in_base_3[factors.hi & 15] + bits_in_base_3[factors.lo & 15];
}

/* A null source is a row of zeros. */
static void fill_table(strip table[COMBINATIONS], const trits *const sources[GROUP], size_t word) {
    table[0] = (strip){0};
    for (size_t i = 0, known = 1; i < GROUP; i++, known *= 3) {
        strip source = {0};
        for (size_t k = 0; sources[i] && k < STRIP_WIDES; k++)
            source.part[k] = wide_load(sources[i] + word + k * WIDE_WORDS);
        for (size_t entry = 0; entry < known; entry++) {
            for (size_t k = 0; k < STRIP_WIDES; k++) {
                const wide before = table[entry].part[k];
                table[entry + known].part[k] = wide_add(before, source.part[k]);
                table[entry + 2 * known].part[k] = wide_subtract(before, source.part[k]);
            }
        }
    }
}

INLINE void add_entries(trits *words, const workspace *w, const uint8_t entries[GROUPS]) {
    wide sum[STRIP_WIDES];
    for (size_t k = 0; k < STRIP_WIDES; k++)
        sum[k] = wide_load(words + k * WIDE_WORDS);
    for (size_t g = 0; g < GROUPS; g++)
        for (size_t k = 0; k < STRIP_WIDES; k++)
            sum[k] = wide_add(sum[k], w->tables[g][entries[g]].part[k]);
    for (size_t k = 0; k < STRIP_WIDES; k++)
        wide_store(words + k * WIDE_WORDS, sum[k]);
}

/* Adds its chosen combination of the sources, as they were, to each row from `top` to `bottom`.
 * The sources are zero before `word`. */
static void update(matrix m, size_t top, size_t bottom, size_t word, const trits *const sources[64],
                   workspace *w) {
    for (word -= word % STRIP_WORDS; word < m.stride; word += STRIP_WORDS) {
        for (size_t g = 0; g < GROUPS; g++)
            fill_table(w->tables[g], sources + GROUP * g, word);
        for (size_t row = top; row < bottom; row++) {
            for (size_t i = 0; i < STRIP_WORDS && row + ROWS_AHEAD < bottom; i += 4)
                __builtin_prefetch(row_of(m, row + ROWS_AHEAD) + word + i);
            add_entries(row_of(m, row) + word, w, w->entries[row]);
        }
    }
}

/* Turns the chosen rows into the basis, in the order of its pivots. */
static void reduce_chosen(matrix m, size_t top, size_t word, const panel *p, workspace *w) {
    const trits *sources[64] = {0};
    size_t i = 0;
    FOR_EACH_BIT(column, p->columns) {
        choose_entries(w->entries[top + i], subtract(p->combination[column], unit_word(i)));
        sources[i] = row_of(m, top + i);
        i++;
    }
    update(m, top, top + i, word, sources, w);
}

/* Clears the pivot columns in all other rows from `first` down. */
static void clear_others(matrix m, size_t first, size_t top, size_t word, const panel *p,
                         workspace *w) {
    const trits *sources[64] = {0};
    size_t bottom = top;
    FOR_EACH_BIT(column, p->columns) {
        sources[column] = row_of(m, bottom++);
    }
    for (size_t row = first; row < m.rows; row++) {
        const bool is_pivot_row = top <= row && row < bottom;
        choose_entries(w->entries[row], is_pivot_row ? ZERO_TRITS : negate(row_of(m, row)[word]));
    }
    update(m, first, m.rows, word, sources, w);
}

int eliminate(matrix m, size_t words, reduction goal, uint16_t *pivots) {
    PQRIG_ASSERT(m.rows <= R);
    workspace *w = aligned_alloc(_Alignof(workspace), sizeof *w);
    if (!w)
        return -1;
    size_t rank = 0;
    for (size_t word = 0; word < words && rank < m.rows; word++) {
        panel p;
        const size_t top = rank, count = find_pivots(&p, m, top, word);
        reduce_chosen(m, top, word, &p, w);
        clear_others(m, goal == FULLY_REDUCED ? 0 : top + count, top, word, &p, w);
        FOR_EACH_BIT(column, p.columns) {
            pivots[rank++] = (uint16_t)(64 * word + column);
        }
    }
    PQRIG_WIPE(*w);
    free(w);
    return (int)rank;
}
