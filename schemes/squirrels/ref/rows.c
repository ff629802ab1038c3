/* SPDX-License-Identifier: MIT */
#include "rows.h"

#include <stdbool.h>

#include "lanes.h"
#include "real.h"

/* A dot product is STRIPE sums, by index modulo STRIPE, up to BODY. They are added in order, and
 * then come the remaining products. */
#define STRIPE 8
#define BODY   (N - N % STRIPE)
#define PARTS  (STRIPE / LANE_COUNT)

#define INLINE   static inline __attribute__((always_inline))
#define UNROLLED _Pragma("GCC unroll 8")

/* A row of either kind. Once inlined, the choice costs nothing. */
typedef struct {
    const void *data;
    bool is_integer;
} any_row;

INLINE lanes lanes_at(any_row row, size_t i) {
    return row.is_integer ? lanes_from_integers((const integer *)row.data + i)
                          : *(const lanes *)((const real *)row.data + i);
}

INLINE double entry_at(any_row row, size_t i) {
    return row.is_integer ? ((const integer *)row.data)[i] : ((const real *)row.data)[i];
}

INLINE lanes rounded(lanes product) {
    OPAQUE(product);
    return product;
}

INLINE double total(const lanes sums[PARTS], any_row row, const real *x) {
    double sum = 0;
    UNROLLED for (size_t k = 0; k < STRIPE; k++) {
        sum += sums[k / LANE_COUNT][k % LANE_COUNT];
    }
    for (size_t i = BODY; i < N; i++)
        sum += times(entry_at(row, i), x[i]);
    return sum;
}

INLINE dot_pair dots_of(any_row row, const real *x, const real *y, bool wants_second) {
    lanes first[PARTS] = {0}, second[PARTS] = {0};
    for (size_t start = 0; start < BODY; start += STRIPE) {
        UNROLLED for (size_t part = 0; part < PARTS; part++) {
            const size_t i = start + part * LANE_COUNT;
            const lanes entries = lanes_at(row, i);
            first[part] += rounded(entries * *(const lanes *)(x + i));
            if (wants_second)
                second[part] += rounded(entries * *(const lanes *)(y + i));
        }
    }
    return (dot_pair){total(first, row, x), wants_second ? total(second, row, y) : 0};
}

INLINE void add_multiple_of(real *x, double factor, any_row row) {
    for (size_t start = 0; start < BODY; start += STRIPE) {
        UNROLLED for (size_t part = 0; part < PARTS; part++) {
            const size_t i = start + part * LANE_COUNT;
            *(lanes *)(x + i) += rounded(factor * lanes_at(row, i));
        }
    }
    for (size_t i = BODY; i < N; i++)
        x[i] += times(factor, entry_at(row, i));
}

double dot(const real row[N], const real x[N]) {
    return dots_of((any_row){row, false}, x, x, false).first;
}

dot_pair dots(const real row[N], const real x[N], const real y[N]) {
    return dots_of((any_row){row, false}, x, y, true);
}

dot_pair integer_dots(const integer row[N], const real x[N], const real y[N]) {
    return dots_of((any_row){row, true}, x, y, true);
}

void add_multiple(real x[N], double factor, const real row[N]) {
    add_multiple_of(x, factor, (any_row){row, false});
}

void add_integer_multiple(real x[N], double factor, const integer row[N]) {
    add_multiple_of(x, factor, (any_row){row, true});
}
