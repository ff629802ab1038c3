/* SPDX-License-Identifier: MIT */
/* How much stack to wipe: the polynomials on the deepest path, the other frames as gcc 12 makes
 * them, and 150 bytes to spare. Job taint checks that it is enough. */
#ifndef ML_DSA_STACK_DEPTH_H
#define ML_DSA_STACK_DEPTH_H

#include "narrow.h"

#define KEYGEN_STACK_BYTES (2 * sizeof(poly) + 744)
#define SIGN_STACK_BYTES   ((K + 1) * sizeof(narrow) + sizeof(poly) + 1100)

#endif
