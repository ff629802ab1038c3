/* SPDX-License-Identifier: MIT */
#include "scale.h"

void scale_poly(poly *y, const poly *low, const uint8_t signs[SIGN_BYTES], const fixed *factor) {
    for (unsigned n = 0; n < N; n++) {
        const uint32_t r0 = (uint32_t)low->at[n], r1 = (uint32_t)y->at[n];
        const fixed widened = {{r0 << 16, r1 << 16 | r0 >> 16, r1 >> 16}};
        const uint32_t magnitude = fixed_round(fixed_multiply(widened, *factor), 63).limb[0];
        const uint32_t negative = signs[n / 8] >> n % 8 & 1;
        y->at[n] = (int32_t)((magnitude ^ (0 - negative)) + negative);
    }
}
