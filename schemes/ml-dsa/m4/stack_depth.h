/* SPDX-License-Identifier: MIT */
/* How much stack to wipe: the polynomials on the deepest path, the other frames as gcc 12 makes
 * them, and 150 bytes to spare. Job taint checks that it is enough. */
#ifndef ML_DSA_STACK_DEPTH_H
#define ML_DSA_STACK_DEPTH_H

#include "poly.h"

#define KEYGEN_STACK_BYTES ((2 * L + 4) * sizeof(poly) + 896)
#define SIGN_STACK_BYTES                                                                           \
    ((K * L + (K + L + 1) / 2 + 2 * L + K + 2) * sizeof(poly) + K * ENCODED(W1_BITS) + 1612)

#endif
