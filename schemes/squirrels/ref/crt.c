/* SPDX-License-Identifier: MIT */
#include "crt.h"

void crt_terms(int32_t *terms, uint32_t *fractions, const word *v, size_t count, uint32_t factor,
               const modulus *m) {
    const modulus prime = *m;
    for (size_t i = 0; i < count; i++)
        terms[i] = crt_term(&fractions[i], v[i], factor, prime);
}

void crt_fold(integer *w, const int32_t *terms, size_t count, const crt_step *step) {
    const crt_step constants = *step; /* which stores to w cannot change */
    for (size_t i = 0; i < count; i++)
        w[i] = crt_folded(w[i], terms[i], &constants);
}
