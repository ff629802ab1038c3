/* SPDX-License-Identifier: MIT */
/* Each transform works on a copy, since the caller's spectrum may not be aligned. */
#include <string.h>

#include "api.h"

int timed_ntt(void *spectrum, const int8_t *polynomial) {
    _Alignas(VECTOR_ALIGNMENT) ntt_word a[N];
    ntt(a, polynomial);
    memcpy(spectrum, a, sizeof a);
    return 0;
}

int timed_inverse_ntt(int8_t *polynomial, void *spectrum) {
    _Alignas(VECTOR_ALIGNMENT) ntt_word a[N];
    memcpy(a, spectrum, sizeof a);
    inverse_ntt(a);
    for (size_t i = 0; i < N; i++)
        polynomial[i] = (int8_t)ntt_centred(a[i]);
    return 0;
}
