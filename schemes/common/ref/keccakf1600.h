/* SPDX-License-Identifier: MIT */
/* The Keccak-f[1600] permutation of FIPS 202.
 *
 * A state is 25 words whose layout belongs to the implementation (on the Cortex-M4 it is
 * bit-interleaved). All zeros is the empty state and a copy is a clone; anything else goes through
 * these functions. Offsets count bytes of the standard's state, and offset + length <= 200. */
#ifndef PQRIG_KECCAKF1600_H
#define PQRIG_KECCAKF1600_H

#include <stdint.h>

void KeccakF1600_StatePermute(uint64_t *state);
void KeccakF1600_StateXORBytes(uint64_t *state, const unsigned char *data, unsigned int offset,
                               unsigned int length);
void KeccakF1600_StateExtractBytes(uint64_t *state, unsigned char *data, unsigned int offset,
                                   unsigned int length);

#endif
