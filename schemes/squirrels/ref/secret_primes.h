#ifndef SQUIRRELS_SECRET_PRIMES_H
#define SQUIRRELS_SECRET_PRIMES_H

#include <stdbool.h>

#include "crypto_declassify.h"
#include "words.h"

/* Whether a secret mask is set, made public. Each caller says why it may be. */
static inline bool disclose(int32_t mask) {
    crypto_declassify(&mask, sizeof mask);
    return mask != 0;
}

/* Whether primes[index] is a prime between 2^30 and 2^31 that is neither a factor of Delta nor one
 * of those before it. The time is the same for all that are; any other must be thrown away. */
bool is_fresh_prime(const word *primes, size_t index);

#endif
