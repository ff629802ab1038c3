/* SPDX-License-Identifier: MIT */
/* What every assembly file here starts from. */
#include "params.h"
#include "pqrig_frame.inc"

#define POLY_BYTES     (4 * N)
#define RESIDUES_BYTES (2 * N)

/* Where a loop needs all fourteen registers, its end waits in an FPU register. */
.macro set_limit limit, pointer, bytes, scratch
    add.w \scratch, \pointer, #\bytes
    vmov \limit, \scratch
.endm

.macro loop_until limit, pointer, scratch, start
    vmov \scratch, \limit
    cmp.w \pointer, \scratch
    bne.w \start
.endm
