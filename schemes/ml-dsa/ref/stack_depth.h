/* SPDX-License-Identifier: MIT */
/* How much stack to wipe: the polynomials on the deepest path, and room for the hash code and for
 * spills. Job taint checks that it is enough. */
#ifndef ML_DSA_STACK_DEPTH_H
#define ML_DSA_STACK_DEPTH_H

#include "poly.h"

#define KEYGEN_STACK_BYTES ((2 * L + 4) * sizeof(poly) + 2048)
#define SIGN_STACK_BYTES   ((K * L + 3 * L + 2 * K + 4) * sizeof(poly) + 3072)

#endif
