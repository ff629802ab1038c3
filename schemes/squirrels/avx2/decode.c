/* SPDX-License-Identifier: MIT */
/* Where a coefficient starts depends on all before it. So a first pass only splits the code,
 * several coefficients to a load, and a second, which compilers vectorise, makes numbers of the
 * fields. */
#include "encoding.h"
#include "pqrig_byte_order.h"

#define WINDOW_BITS 57
#define GROUP       6 /* coefficients that all but always fit in a window */
#define HEAD_BITS   (1 + LOW_BITS)

/* At least WINDOW_BITS bits from `at` on, at the top of a word. Past the end they are zeros. */
static inline uint64_t window_at(const uint8_t *code, size_t length, size_t at) {
    if (__builtin_expect((at >> 3) + 8 <= length, 1))
        return load_be64(code + (at >> 3)) << (at & 7);
    uint64_t bits = 0;
    for (size_t i = at >> 3, shift = 56; i < length; i++, shift -= 8)
        bits |= (uint64_t)code[i] << shift;
    return bits << (at & 7);
}

/* For each coefficient, writes its number of zeros above its sign and low bits. Returns the bits
 * that they take. If that is more than the window has, only the first is right, or too large. */
static inline size_t split(int32_t *fields, size_t count, uint64_t window) {
    size_t used = count * (HEAD_BITS + 1);
#pragma GCC unroll 8
    for (size_t i = 0; i < count; i++) {
        const uint64_t zeros = __builtin_ia32_lzcnt_u64(window << HEAD_BITS);
        fields[i] = (int32_t)(zeros << HEAD_BITS | window >> (64 - HEAD_BITS));
        window = window << (HEAD_BITS + 1) << (zeros & 63);
        used += zeros;
    }
    return used;
}

static bool join(int32_t s[N]) {
    int32_t faults = 0; /* in the sign bit */
    for (size_t i = 0; i < N; i++) {
        const int32_t magnitude = (s[i] >> HEAD_BITS << LOW_BITS) | (s[i] & ((1 << LOW_BITS) - 1));
        const int32_t sign = -(s[i] >> LOW_BITS & 1);
        faults |= (magnitude + sign) | (MAGNITUDE_LIMIT - 1 - magnitude);
        s[i] = (magnitude ^ sign) - sign;
    }
    return faults >= 0;
}

bool decode(int32_t s[N], const uint8_t *code, size_t length) {
    size_t at = 0;
    for (size_t i = 0; i < N;) {
        const uint64_t window = window_at(code, length, at);
        const size_t used = i + GROUP <= N ? split(s + i, GROUP, window) : SIZE_MAX;
        if (__builtin_expect(used <= WINDOW_BITS, 1)) {
            at += used;
            i += GROUP;
        } else {
            at += split(s + i++, 1, window);
        }
    }
    return (at + 7) >> 3 == length && window_at(code, length, at) == 0 && join(s);
}
