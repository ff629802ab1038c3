/* SPDX-License-Identifier: MIT */
/* What every assembly file here starts from. */
#include "params.h"
#include "pqrig_frame.inc"

#if N == 1024
#define LOG_N 10
#else
#define LOG_N 11
#endif

.macro constant reg, value
    movw \reg, #(\value) & 0xffff
    movt \reg, #((\value) >> 16) & 0xffff
.endm

.macro address reg, symbol
    movw \reg, #:lower16:\symbol
    movt \reg, #:upper16:\symbol
.endm
