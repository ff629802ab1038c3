/* SPDX-License-Identifier: MIT */
#include "fixed.h"

#include "pqrig_ct.h"

static inline fixed sign_of(fixed a) {
    return (fixed)(int64_t)pqrig_negative_mask((int32_t)(a >> 32));
}

/* One step of restoring division. With rest < divisor <= 2^63, the trial difference fits. */
static inline fixed next_bit(fixed *rest, fixed incoming, fixed divisor) {
    const fixed trial = (*rest << 1 | incoming) - divisor, too_large = sign_of(trial);
    *rest = trial + (divisor & too_large);
    return too_large + 1;
}

uint32_t fixed_divide(fixed *a, const fixed *b, size_t count) {
    fixed by_zero = 0;
    for (size_t i = 0; i < count; i++) {
        const fixed a_sign = sign_of(a[i]), b_sign = sign_of(b[i]), sign = a_sign ^ b_sign;
        const fixed divisor = (b[i] ^ b_sign) - b_sign;
        fixed dividend = (a[i] ^ a_sign) - a_sign, rest = 0, quotient = 0;
        for (unsigned step = 0; step < 64 + 32; step++, dividend <<= 1)
            quotient = quotient << 1 | next_bit(&rest, dividend >> 63, divisor);
        quotient += next_bit(&rest, 0, divisor);
        a[i] = (quotient ^ sign) - sign;
        by_zero |= divisor - 1;
    }
    return (uint32_t)(by_zero >> 63);
}
