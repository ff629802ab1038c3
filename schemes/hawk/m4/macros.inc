/* SPDX-License-Identifier: MIT */
/* What every assembly file here starts from. */
#include "params.h"
#include "pqrig_frame.inc"

/* reg = a constant or an address, from the pool after the function */
.macro fetch reg, value
    ldr.w \reg, =\value
.endm
