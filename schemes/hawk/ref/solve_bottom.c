/* SPDX-License-Identifier: MIT */
/* f G - g F = 1 in integers. G is 1 / f modulo g, by the division steps of Bernstein and Yang,
 * "Fast constant-time gcd computation and modular inversion". F follows by an exact division. */
#include <string.h>

#include "pqrig_ct.h"
#include "pqrig_wipe.h"
#include "solve.h"

/* What DIGIT_BITS steps do to a pair, times 2^DIGIT_BITS. The sizes of a row's two entries add up
 * to at most 2^DIGIT_BITS. */
typedef struct {
    digit row[2][2];
} transition;

static digit sign_mask(digit x) {
    return pqrig_negative_mask((int32_t)(x >> (WORD_BITS - 32)));
}

/* y += x, or (x, y) = (y, y - x), or nothing, as the masks say. */
static inline void combine(unsigned_digit *x, unsigned_digit *y, digit add, digit swap) {
    *y += ((*x ^ (unsigned_digit)swap) - (unsigned_digit)swap) & (unsigned_digit)add;
    *x += *y & (unsigned_digit)swap;
}

/* The steps depend on the low digits alone. `a` is odd. */
static transition take_steps(digit *delta, unsigned_digit a, unsigned_digit b) {
    unsigned_digit m[2][2] = {{1, 0}, {0, 1}};
    for (unsigned step = 0; step < DIGIT_BITS; step++) {
        const digit odd = pqrig_negative_mask((int32_t)((uint32_t)b << 31));
        const digit swap = odd & pqrig_negative_mask((int32_t)-*delta);
        combine(&a, &b, odd, swap);
        combine(&m[0][0], &m[1][0], odd, swap);
        combine(&m[0][1], &m[1][1], odd, swap);
        *delta = (*delta ^ swap) - swap + 1;
        b >>= 1;
        m[0][0] <<= 1;
        m[0][1] <<= 1;
    }
    return (transition){{{(digit)m[0][0], (digit)m[0][1]}, {(digit)m[1][0], (digit)m[1][1]}}};
}

/* (x, y) = (t (x, y) + multiples g) / 2^DIGIT_BITS, which must be exact. g may be absent. */
static inline void apply(digit *x, digit *y, const transition *t, const digit multiples[2],
                         const digit *g, size_t rows) {
    const transition m = *t;
    const digit x_multiple = g ? multiples[0] : 0, y_multiple = g ? multiples[1] : 0;
    column new_x = 0, new_y = 0;
    for (size_t row = 0; row < rows; row++) {
        new_x += (column)m.row[0][0] * x[row] + (column)m.row[0][1] * y[row];
        new_y += (column)m.row[1][0] * x[row] + (column)m.row[1][1] * y[row];
        if (g) {
            new_x += (column)x_multiple * g[row];
            new_y += (column)y_multiple * g[row];
        }
        const digit x_digit = carry_on(&new_x), y_digit = carry_on(&new_y);
        if (row > 0) {
            x[row - 1] = x_digit;
            y[row - 1] = y_digit;
        }
    }
    x[rows - 1] = (digit)new_x;
    y[rows - 1] = (digit)new_y;
}

/* The same modulo g, for x and y in (-2g, g), where they stay. Adding g to a negative one puts it
 * in (-g, g), and taking less than 2^DIGIT_BITS g off the sum makes it divisible. */
static void apply_modulo(digit *x, digit *y, const transition *t, const digit *g,
                         unsigned_digit g_inverse, size_t rows) {
    digit multiples[2];
    for (size_t i = 0; i < 2; i++) {
        const digit *m = t->row[i];
        const digit raise = (m[0] & sign_mask(x[rows - 1])) + (m[1] & sign_mask(y[rows - 1]));
        const unsigned_digit low = (unsigned_digit)((column)m[0] * x[0] + (column)m[1] * y[0]);
        multiples[i] = raise - (digit)((low * g_inverse + (unsigned_digit)raise) & DIGIT_MASK);
    }
    apply(x, y, t, multiples, g, rows);
}

/* x = x or -x, as the mask says; then g is added if that is negative. */
static void negate_and_raise(digit *x, digit negate, const digit *g, size_t rows) {
    for (size_t pass = 0; pass < 2; pass++) {
        const digit flip = pass == 0 ? negate : 0, add = pass == 0 ? 0 : sign_mask(x[rows - 1]);
        column sum = 0;
        for (size_t row = 0; row < rows; row++) {
            sum += (column)(x[row] ^ flip) - flip + (g[row] & add);
            x[row] = row + 1 < rows ? carry_on(&sum) : (digit)sum;
        }
    }
}

/* Modulo a word, for odd x. Newton's step doubles the number of right bits, from 3. */
static unsigned_digit word_inverse(unsigned_digit x) {
    unsigned_digit inverse = x;
    for (unsigned bits = 3; bits < DIGIT_BITS; bits *= 2)
        inverse *= 2 - x * inverse;
    return inverse;
}

/* F = (f G - 1) / g, from the low end: each digit of F is the one that clears its column. */
static void divide_exactly(digit *F, const digit *G, const digit *f, const digit *g,
                           unsigned_digit g_inverse, size_t rows) {
    column sum = -1;
    for (size_t row = 0; row < rows; row++) {
        for (size_t i = 0; i < row; i++)
            sum += (column)G[i] * f[row - i] - (column)F[i] * g[row - i];
        sum += (column)G[row] * f[0];
        F[row] = (digit)((unsigned_digit)sum * g_inverse & DIGIT_MASK);
        sum = (sum - (column)F[row] * g[0]) >> DIGIT_BITS;
    }
}

bool solve_bottom(bigpoly pair[2]) {
    const size_t rows = pair->rows, bytes = rows * sizeof(digit);
    const uint32_t bits = LIMB_BITS * levels[LOG_N].small.limbs;
    const digit *f = pair[0].digits, *g = pair[1].digits;
    const unsigned_digit g_inverse = word_inverse((unsigned_digit)g[0]);

    /* Throughout, a = G f and b = other f, modulo g. */
    digit work[4][rows], *a = work[0], *b = work[1], *G = work[2], *other = work[3];
    memset(work, 0, sizeof work);
    memcpy(a, g, bytes);
    memcpy(b, f, bytes);
    other[0] = 1;

    /* After (49 bits + 57) / 17 steps, b is 0 and a is the gcd up to its sign: theorem 11.2. */
    digit delta = 1;
    for (uint32_t steps = 0; 17 * steps < 49 * bits + 57; steps += DIGIT_BITS) {
        const transition t = take_steps(&delta, (unsigned_digit)a[0], (unsigned_digit)b[0]);
        apply(a, b, &t, NULL, NULL, rows);
        apply_modulo(G, other, &t, g, g_inverse, rows);
    }
    const digit negate = sign_mask(a[rows - 1]);
    negate_and_raise(G, 0, g, rows);
    negate_and_raise(G, negate, g, rows);
    negate_and_raise(a, negate, g, rows);
    a[0] ^= 1;
    const bool coprime = !pqrig_declassify_nonzero(bigpoly_size(&(bigpoly){a, 1, rows}));

    digit *F = b;
    divide_exactly(F, G, f, g, g_inverse, rows);
    memcpy(pair[0].digits, F, bytes);
    memcpy(pair[1].digits, G, bytes);
    bigpoly_wrap(&pair[0], bits);
    bigpoly_wrap(&pair[1], bits);
    PQRIG_WIPE(work);
    return coprime;
}
