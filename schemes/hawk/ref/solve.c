/* SPDX-License-Identifier: MIT */
#include "solve.h"

#include <string.h>

#include "compiler.h"
#include "modp.h"
#include "pqrig_ct.h"
#include "pqrig_wipe.h"

/* The spare bits are for solve_bottom. */
static size_t small_rows(unsigned depth) {
    return rows_for(LIMB_BITS * levels[depth].small.limbs + 2);
}

/* Whether every coefficient is below the range in size, or below half of it if it has a sign. Only
 * 62 leading bits are compared. */
static NOINLINE bool fit(const bigpoly pair[2], const capacity *room, bool have_signs) {
    const uint32_t bits = LIMB_BITS * room->limbs - have_signs;
    fixed leading[pair->degree];
    uint32_t excess = 0;
    for (size_t half = 0; half < 2; half++) {
        excess |= bits - bigpoly_size(&pair[half]);
        bigpoly_to_fixed(leading, &pair[half], 0, bits + 32 - 62);
        for (size_t i = 0; i < pair->degree; i++)
            excess |= ((room->range - 1 - leading[i]) | (room->range - 1 + leading[i])) >> 32;
    }
    PQRIG_WIPE(leading);
    return !pqrig_declassify_nonzero(excess >> 31);
}

/* a(root) / R^2 modulo P0, where the root is given times R. */
static int32_t evaluate(const bigpoly *a, int32_t root) {
    const modulus *m = &moduli[0];
    const int32_t base = modp_times_r(modp_times_r(modp_reduce(DIGIT_MASK + 1, m), m), m);
    int32_t value = 0;
    for (size_t row = a->rows; row-- > 0;) {
        int32_t of_row = 0;
        for (size_t i = a->degree; i-- > 0;)
            of_row = modp_reduce((int64_t)of_row * root + bigpoly_row(a, row)[i], m);
        value = modp_reduce((int64_t)value * base + of_row, m);
    }
    return value;
}

/* The equation at one root modulo one prime. The last check would fail too, so this only saves
 * time. */
static bool seems_solved(const bigpoly FG[2], const bigpoly fg[2]) {
    const modulus *m = &moduli[0];
    const int32_t root = m->twiddles[fg->degree / 2];
    int32_t determinant =
        modp_subtract(modp_multiply(evaluate(&fg[0], root), evaluate(&FG[1], root), m),
                      modp_multiply(evaluate(&fg[1], root), evaluate(&FG[0], root), m), m);
    for (unsigned power = 0; power < 5; power++) /* R^2 for each value, R for their product */
        determinant = modp_times_r(determinant, m);
    return !pqrig_declassify_nonzero((uint32_t)modp_subtract(determinant, 1, m));
}

/* Replaces (f, g) by (F, G), given those of the next depth. */
static NOINLINE bool lift_and_reduce(bigpoly pair[2], const bigpoly deeper[2], unsigned depth) {
    const size_t degree = pair->degree, rows = rows_for(LIMB_BITS * levels[depth].large.limbs);
    digit digits[2][degree * rows];
    bigpoly FG[2] = {{digits[0], degree, rows}, {digits[1], degree, rows}};
    bigpoly_lift(&FG[0], &deeper[0], &pair[1]);
    bigpoly_lift(&FG[1], &deeper[1], &pair[0]);
    const bool solved =
        fit(FG, &levels[depth].large, true) && shorten(FG, pair, depth) && seems_solved(FG, pair);
    for (size_t half = 0; solved && half < 2; half++) {
        pair[half].rows = FG[half].rows;
        memcpy(pair[half].digits, digits[half], degree * FG[half].rows * sizeof(digit));
    }
    PQRIG_WIPE(digits);
    return solved;
}

/* Replaces (f, g) by (F, G). Each has room for small_rows(depth). A norm that overflows even those
 * ends in a failed check. */
static NOINLINE bool solve_from(bigpoly pair[2], unsigned depth) {
    if (!fit(pair, &levels[depth].small, depth < LOG_N))
        return false;
    if (depth == LOG_N)
        return solve_bottom(pair);

    const size_t degree = pair->degree / 2, rows = small_rows(depth + 1);
    digit digits[2][degree * rows];
    bigpoly deeper[2] = {{digits[0], degree, rows}, {digits[1], degree, rows}};
    bigpoly_norm(&deeper[0], &pair[0]);
    bigpoly_norm(&deeper[1], &pair[1]);
    const bool solved = solve_from(deeper, depth + 1) && lift_and_reduce(pair, deeper, depth);
    PQRIG_WIPE(digits);
    return solved;
}

bool solve_ntru(small_pair *FG, const small_pair *fg, const int16_t q00[N / 2]) {
    digit digits[2][N / 2 * small_rows(1)];
    bigpoly pair[2] = {{digits[0], N / 2, 1}, {digits[1], N / 2, 1}};
    const bool solved =
        first_norms(pair, fg) && solve_from(pair, 1) && solve_top(FG, pair, fg, q00);
    PQRIG_WIPE(digits);
    return solved;
}
