/* SPDX-License-Identifier: MIT */
#ifndef PQRIG_KECCAK_CONSTANTS_H
#define PQRIG_KECCAK_CONSTANTS_H

#include <stdint.h>

#define KECCAK_ROUNDS 24

/* What step iota adds to lane (0, 0) in each round. */
__attribute__((
    visibility("hidden"))) extern const uint64_t pqrig_keccak_round_constants[KECCAK_ROUNDS];

#endif
