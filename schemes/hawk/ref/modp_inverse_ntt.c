/* SPDX-License-Identifier: MIT */
#include "modp.h"
#include "pqrig_bounds.h"

/* The inverse of a twiddle is minus its mirror image in the layer. A difference times a twiddle is
 * below p^2 in size, which reduces to below p. */
void modp_inverse_ntt(int32_t *a, unsigned log_size, const modulus *modulo) {
    PQRIG_ASSERT(6 <= log_size && log_size <= LOG_N);
    PQRIG_ASSERT_ABS_LT(a, 1 << log_size, modulo->p);
    const modulus m = *modulo;
    const size_t size = (size_t)1 << log_size;
    for (size_t blocks = size / 2, span = 1; blocks > 0; blocks /= 2, span *= 2) {
        for (size_t block = 0; block < blocks; block++) {
            const int32_t twiddle = m.twiddles[2 * blocks - 1 - block];
            int32_t *x = a + 2 * span * block, *y = x + span;
            for (size_t j = 0; j < span; j++) {
                const int64_t turned = add_product(long_product(y[j], twiddle), x[j], -twiddle);
                x[j] = modp_add(x[j], y[j], &m);
                y[j] = modp_reduce(turned, &m);
            }
        }
    }
    const int32_t scale = modp_multiply(m.r_squared, 1 << (32 - log_size), &m);
    for (size_t i = 0; i < size; i++)
        a[i] = modp_centred(modp_multiply(scale, a[i], &m), &m);
    PQRIG_ASSERT_ABS_LE(a, size, modulo->p >> 1);
}
