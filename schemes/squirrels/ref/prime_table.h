/* SPDX-License-Identifier: MIT */
#ifndef SQUIRRELS_PRIME_TABLE_H
#define SQUIRRELS_PRIME_TABLE_H

#include "modulus.h"
#include "params.h"

/* The factors of Delta, in the order of the public key's rows. */
extern const modulus public_primes[PRIME_COUNT];

/* R^2 / (Delta / p) modulo p, for each of them. */
extern const uint32_t crt_factors[PRIME_COUNT];

#endif
