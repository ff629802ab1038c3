/* SPDX-License-Identifier: MIT */
/* Restoring division, as in the portable code. Several vectors go together, since each step waits
 * for the last. */
#include <string.h>

#include "fixed.h"
#include "pqrig_wipe.h"
#include "vector.h"

#define VECTORS 3
#define BATCH   (4 * VECTORS)

static inline vector sign_of(vector a) {
    return _mm256_cmpgt_epi64(_mm256_setzero_si256(), a);
}

static inline vector negate_if(vector a, vector mask) {
    return _mm256_sub_epi64(a ^ mask, mask);
}

static inline vector twice(vector a) {
    return _mm256_add_epi64(a, a);
}

/* Returns the quotient's next bit, less 1. */
static inline vector next_bit(vector *rest, vector incoming, vector divisor) {
    const vector trial = _mm256_add_epi64(twice(*rest), _mm256_sub_epi64(incoming, divisor));
    const vector too_large = sign_of(trial);
    *rest = _mm256_add_epi64(trial, divisor & too_large);
    return too_large;
}

static void divide_batch(fixed a[BATCH], const fixed b[BATCH]) {
    const vector zero = _mm256_setzero_si256();
    vector divisor[VECTORS], rest[VECTORS], bits[VECTORS];
    for (size_t i = 0; i < VECTORS; i++) {
        bits[i] = negate_if(load(a + 4 * i), sign_of(load(a + 4 * i)));
        divisor[i] = negate_if(load(b + 4 * i), sign_of(load(b + 4 * i)));
        rest[i] = zero;
    }
    /* The dividend leaves `bits` at the top as the quotient's complement enters at the bottom. */
    for (unsigned step = 0; step < 64; step++)
        for (size_t i = 0; i < VECTORS; i++)
            bits[i] = _mm256_sub_epi64(
                twice(bits[i]), next_bit(&rest[i], _mm256_srli_epi64(bits[i], 63), divisor[i]));
    for (unsigned step = 0; step < 32; step++)
        for (size_t i = 0; i < VECTORS; i++)
            bits[i] = _mm256_sub_epi64(twice(bits[i]), next_bit(&rest[i], zero, divisor[i]));
    for (size_t i = 0; i < VECTORS; i++) {
        const vector rounded = _mm256_sub_epi64(next_bit(&rest[i], zero, divisor[i]), bits[i]);
        store(a + 4 * i, negate_if(rounded, sign_of(load(a + 4 * i) ^ load(b + 4 * i))));
    }
}

uint32_t fixed_divide(fixed *a, const fixed *b, size_t count) {
    fixed all_nonzero = UINT64_MAX, batch[2][BATCH] = {{0}};
    for (size_t i = 0; i < count; i++)
        all_nonzero &= b[i] | -b[i];
    for (size_t done = 0; done < count; done += BATCH) {
        const size_t bytes = (count - done < BATCH ? count - done : BATCH) * sizeof *a;
        memcpy(batch[0], a + done, bytes);
        memcpy(batch[1], b + done, bytes);
        divide_batch(batch[0], batch[1]);
        memcpy(a + done, batch[0], bytes);
    }
    PQRIG_WIPE(batch);
    return (uint32_t)(~all_nonzero >> 63);
}
