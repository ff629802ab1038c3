/* SPDX-License-Identifier: MIT */
#ifndef QTESLA_CASES_H
#define QTESLA_CASES_H

#include "api.h"
#include "poly.h"
#include "pqrig_cases.h"

#define COUNT(array) (sizeof(array) / sizeof *(array))
#define HALF_STEP    (1 << (D - 1))

void verifier_cases(void);
void signer_cases(void);
void key_cases(void);

/* a_i f for each i, centred. */
void times_a(poly product[K], const poly a_hat[K], const poly *f);

/* The cases test rounding, so they take it from the paper and not from ref. */

/* x modulo m, in (-m/2, m/2]. */
static inline int32_t centred(int64_t x, int32_t m) {
    const int32_t residue = (int32_t)((x % m + m) % m);
    return residue > m / 2 ? residue - m : residue;
}

static inline int32_t low_part(int32_t x) {
    return centred(centred(x, Q), 1 << D);
}

static inline int32_t high_part(int32_t x) {
    return (centred(x, Q) - low_part(x)) / (1 << D);
}

#endif
