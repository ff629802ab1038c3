/* SPDX-License-Identifier: MIT */
#ifndef SQUIRRELS_SECRET_PRIMES_H
#define SQUIRRELS_SECRET_PRIMES_H

#include <stdbool.h>

#include "words.h"

/* Whether primes[index] is a prime between 2^30 and 2^31 that is neither a factor of Delta nor one
 * of those before it. The time is the same for all that are; any other must be thrown away. */
bool is_fresh_prime(const word *primes, size_t index);

#endif
