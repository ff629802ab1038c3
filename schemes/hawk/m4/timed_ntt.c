/* SPDX-License-Identifier: MIT */
#include "api.h"
#include "pqrig_bounds.h"

int timed_ntt(void *spectrum, const int8_t *polynomial) {
    ntt(spectrum, polynomial);
    PQRIG_ASSERT_ABS_LE((const ntt_word *)spectrum, N, 128 + (LOG_N - 2) * Q / 2);
    return 0;
}

int timed_inverse_ntt(int8_t *polynomial, void *spectrum) {
    inverse_ntt(spectrum);
    PQRIG_ASSERT_ABS_LT((const ntt_word *)spectrum, N, 28 * Q);
    ntt_to_bytes(polynomial, spectrum);
    return 0;
}
