/* SPDX-License-Identifier: MIT */
#include "sparse.h"

#include "pqrig_bounds.h"
#include "vector.h"

#define BYTE_VECTORS  (N / 32)
#define TERMS_IN_BYTE (INT8_MAX / ETA) /* all of them, unless ETA is 4 */

/* The 32 coefficients of vectors 4 i to 4 i + 3. Packing works within halves, hence the reorder. */
INLINE vector as_bytes(const poly *w, unsigned i) {
    const vector front = _mm256_packs_epi32(load(w, 4 * i), load(w, 4 * i + 1));
    const vector back = _mm256_packs_epi32(load(w, 4 * i + 2), load(w, 4 * i + 3));
    return _mm256_permutevar8x32_epi32(_mm256_packs_epi16(front, back),
                                       _mm256_setr_epi32(0, 4, 1, 5, 2, 6, 3, 7));
}

void tabulate_rotations(rotations *table, const poly *s) {
    PQRIG_ASSERT_ABS_LE(s->at, N, ETA);
    vector *out = (vector *)table->at;
    for (unsigned i = 0; i < BYTE_VECTORS; i++) {
        out[i] = out[2 * BYTE_VECTORS + i] = as_bytes(s, i);
        out[BYTE_VECTORS + i] = _mm256_sub_epi8(_mm256_setzero_si256(), out[i]);
    }
}

void find_windows(windows *found, const poly *c) {
    PQRIG_ASSERT_ABS_LE(c->at, N, 1);
    uint16_t *next = found->starts;
    for (unsigned i = 0; i < BYTE_VECTORS; i += 2) {
        uint64_t nonzero = 0;
        UNROLL
        for (unsigned half = 0; half < 2; half++) {
            const vector bit_0_on_top = _mm256_slli_epi16(as_bytes(c, i + half), 7);
            nonzero |= (uint64_t)(uint32_t)_mm256_movemask_epi8(bit_0_on_top) << 32 * half;
        }
        for (; nonzero != 0; nonzero &= nonzero - 1) {
            const unsigned n = 32 * i + __builtin_ctzll(nonzero);
            *next++ = (uint16_t)(2 * N - n - (c->at[n] & N)); /* -1 has that bit, and 1 has not */
        }
    }
}

void add_sparse_product(poly *sum, const windows *c, const rotations *s) {
    for (unsigned first = 0; first < TAU; first += TERMS_IN_BYTE) {
        vector partial[BYTE_VECTORS] = {0};
        for (unsigned term = first; term < first + TERMS_IN_BYTE && term < TAU; term++) {
            const int8_t *window = s->at + c->starts[term];
            UNROLL
            for (unsigned i = 0; i < BYTE_VECTORS; i++)
                partial[i] = _mm256_add_epi8(partial[i], load_unaligned(window + 32 * i));
        }
        _Alignas(32) int8_t bytes[N];
        UNROLL
        for (unsigned i = 0; i < BYTE_VECTORS; i++)
            _mm256_store_si256((vector *)bytes + i, partial[i]);
        UNROLL
        for (unsigned i = 0; i < VECTORS; i++)
            store(sum, i, add(load(sum, i), widen_bytes(bytes + LANES * i)));
    }
}
