/* SPDX-License-Identifier: MIT */
#include "modp.h"
#include "pqrig_bounds.h"

/* A twiddle is at most p / 2 in size, so every result is below 3p / 4 + 2^17. */
void modp_ntt_branch(int32_t *a, unsigned log_size, size_t branch, const modulus *modulo) {
    PQRIG_ASSERT(6 <= log_size && log_size <= LOG_N);
    PQRIG_ASSERT_ABS_LT(a, 1 << log_size, modulo->p);
    const modulus m = *modulo;
    for (size_t blocks = 1, span = (size_t)1 << log_size; span /= 2; blocks *= 2) {
        for (size_t block = 0; block < blocks; block++) {
            const int32_t twiddle = m.twiddles[branch * blocks + block];
            int32_t *x = a + 2 * span * block, *y = x + span;
            for (size_t j = 0; j < span; j++) {
                const int64_t kept = long_product(x[j], m.r), turned = long_product(y[j], twiddle);
                x[j] = modp_reduce(kept + turned, &m);
                y[j] = modp_reduce(kept - turned, &m);
            }
        }
    }
    PQRIG_ASSERT_ABS_LT(a, 1 << log_size, 0.75 * m.p + (1 << 17));
}
