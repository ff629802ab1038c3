/* SPDX-License-Identifier: MIT */
/* How much stack to wipe: the polynomials on the deepest path, and room for four streams and for
 * spills. Job taint checks that it is enough. */
#ifndef ML_DSA_STACK_DEPTH_H
#define ML_DSA_STACK_DEPTH_H

#include "sample.h"

#define KEYGEN_STACK_BYTES ((IN_BATCHES(L + K) + L + 9) * sizeof(poly) + 7168)
#define SIGN_STACK_BYTES                                                                           \
    ((IN_BATCHES(K * L) + 2 * L + K + 8) * sizeof(poly) + (K + L) * 3 * N + 6144)

#endif
