/* SPDX-License-Identifier: MIT */
#include "binary.h"

#include "vector.h"

void reduce_modulo_2(binary_pair *out, const small_pair *a) {
    for (size_t half = 0; half < 2; half++) {
        for (size_t i = 0; i < BINARY_WORDS; i++) {
            const vector raised = _mm256_slli_epi16(load(&a->half[half][32 * i]), 7);
            out->half[half][i] = (uint32_t)_mm256_movemask_epi8(raised);
        }
    }
}

void unpack_binary(int8_t out[N], const uint32_t a[BINARY_WORDS]) {
    for (size_t i = 0; i < BINARY_WORDS; i++) {
        const vector masks = _mm256_packs_epi16(bits_to_masks((uint16_t)a[i]),
                                                bits_to_masks((uint16_t)(a[i] >> 16)));
        store(&out[32 * i], _mm256_abs_epi8(in_order(masks)));
    }
}
