/* SPDX-License-Identifier: MIT */
#include "cases.h"

void craft_cases(void) {
    uint32_t primes[SECRET_COUNT];
    case_seed_coins(0);
    give_compression_key(primes);
    verifier_cases();
    quotient_cases(primes);
    compression_key_cases(primes);
}
