/* SPDX-License-Identifier: MIT */
#ifndef ML_DSA_ZETAS_H
#define ML_DSA_ZETAS_H

#include <stdint.h>

#include "params.h"

/* Appendix B: ZETA^BitRev8(m) mod Q. */
extern const int32_t zetas[N];

#endif
