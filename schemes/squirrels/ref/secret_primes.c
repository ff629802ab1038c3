/* SPDX-License-Identifier: MIT */
#include "secret_primes.h"

#include "api.h"
#include "pqrig_ct.h"
#include "prime_table.h"
#include "randombytes.h"

/* No composite below 4,759,123,141 passes with these three: Jaeschke, "On strong pseudoprimes to
 * several bases". */
static const int32_t bases[] = {2, 7, 61};

bool is_fresh_prime(const word *primes, size_t index) {
    const uint32_t candidate = primes[index];
    const field f = field_of(as_modulus(candidate));
    /* Each verdict is the same for every candidate that is kept. */
    for (size_t i = 0; i < sizeof bases / sizeof *bases; i++)
        if (!pqrig_declassify_mask(passes_miller_rabin(bases[i], &f)))
            return false;

    int32_t is_fresh = pqrig_equal_mask(candidate, f.m.p);
    for (size_t j = 0; j < PRIME_COUNT; j++)
        is_fresh &= ~pqrig_equal_mask(candidate, public_primes[j].p);
    for (size_t k = 0; k < index; k++)
        is_fresh &= ~pqrig_equal_mask(candidate, primes[k]);
    return pqrig_declassify_mask(is_fresh);
}

int squirrels_ckeygen(uint8_t ck[CK_BYTES]) {
    word *primes = (word *)ck;
    for (size_t k = 0; k < SECRET_COUNT; k++) {
        do {
            randombytes(ck + 4 * k, 4);
            primes[k] = as_modulus(primes[k]);
        } while (!is_fresh_prime(primes, k));
    }
    return 0;
}
