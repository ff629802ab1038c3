/* SPDX-License-Identifier: MIT */
/* The first 64 bits of the fractional parts of roots of the first primes. SHA-224 and SHA-256 take
 * halves of these words. */
#ifndef PQRIG_SHA2_CONSTANTS_H
#define PQRIG_SHA2_CONSTANTS_H

#include <stdint.h>

extern const uint64_t pqrig_sha2_square_roots[16]; /* initial values */
extern const uint64_t pqrig_sha2_cube_roots[80];   /* round constants */

#endif
