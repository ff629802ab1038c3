#include "row.h"

void add_row(trits *sum, const trits *row, size_t words) {
    for (size_t i = 0; i < words; i++)
        sum[i] = add(sum[i], row[i]);
}

void subtract_row(trits *sum, const trits *row, size_t words) {
    for (size_t i = 0; i < words; i++)
        sum[i] = subtract(sum[i], row[i]);
}
