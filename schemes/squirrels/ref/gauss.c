/* SPDX-License-Identifier: MIT */
#include "gauss.h"

#include "pqrig_bounds.h"

#define HALF_BITS 36
#define HALF_MASK ((UINT64_C(1) << HALF_BITS) - 1)

static int half_gaussian(uint64_t high, uint64_t low) {
    int z = 0;
    for (size_t k = 0; k < GAUSS_TAILS; k++) {
        const uint64_t borrow = (low - gauss_tails[k][1]) >> 63;
        z += (int)((high - gauss_tails[k][0] - borrow) >> 63);
    }
    return z;
}

/* Howe, Prest, Ricosset and Rossi, "Isochronous Gaussian Sampling": a half Gaussian is mirrored
 * about 1/2, and thinned to the wanted one. The factor WIDTH_MIN / width keeps the rate of
 * rejection from depending on the width. */
double sample_integer(coins *c, double centre, double width) {
    PQRIG_ASSERT(WIDTH_MIN - 0x1p-30 < width && width <= WIDTH_MAX); /* up to rounding */
    const double closest = nearest(centre), whole = closest - (closest > centre);
    const double fraction = centre - whole;
    const double steepness = 0.5 / (width * width), scale = WIDTH_MIN / width * 0x1p55;
    for (;;) {
        /* 128 bits: 72 for the table, 1 for the side, and 55 for the thinning. */
        const uint64_t first = random_word(c), second = random_word(c);
        const int half = half_gaussian(first & HALF_MASK, second & HALF_MASK);
        const int side = (int)(first >> 63), z = side + (2 * side - 1) * half;
        const uint64_t draw = (first << 1 >> (HALF_BITS + 1)) << 28 | second >> HALF_BITS;

        const double distance = z - fraction;
        const double exponent = times(half * half, 0.5 / (WIDTH_MAX * WIDTH_MAX)) -
                                times(distance * distance, steepness);
        if ((int64_t)draw < (int64_t)(scale * exponential(exponent)))
            return whole + z;
    }
}

/* Marsaglia's polar method. */
void sample_normals(double x[N], coins *c) {
    _Static_assert(N % 2 == 0, "they come in pairs");
    for (size_t i = 0; i < N;) {
        const double a = times(2, random_fraction(c)) - 1;
        const double b = times(2, random_fraction(c)) - 1;
        const double square = times(a, a) + times(b, b);
        if (square > 0 && square < 1) {
            const double scale = square_root(-2 * logarithm(square) / square);
            x[i++] = times(a, scale);
            x[i++] = times(b, scale);
        }
    }
}
