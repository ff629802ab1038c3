/* SPDX-License-Identifier: MIT */
/* Arithmetic on 32 trits, as in trits.h. */
#include "pqrig_frame.inc"

/* Runs a macro `count` >= 1 times, two to a turn of the loop. It is to be of 32-bit
 * instructions. */
.macro repeat count, step:vararg
    lsrs.w \count, \count, #1
    bcc.w 1f
    add.w \count, \count, #1
    b.w 2f
1:  \step
2:  \step
    subs.n \count, #1
    bne.n 1b
.endm

/* a += b, a -= b and b *= a. The first two overwrite b. */
.macro add_trits a_hi, a_lo, b_hi, b_lo
    eor.w \b_hi, \b_hi, \a_lo
    eor.w \a_lo, \a_lo, \b_lo
    eor.w \b_lo, \b_lo, \a_hi
    eor.w \a_hi, \a_hi, \b_hi
    orr.w \a_lo, \a_lo, \a_hi
    and.w \a_hi, \b_hi, \b_lo
.endm

.macro subtract_trits a_hi, a_lo, b_hi, b_lo
    eor.w \a_lo, \a_lo, \b_lo
    eor.w \b_lo, \b_lo, \a_hi
    eor.w \a_hi, \a_hi, \b_hi
    eor.w \b_hi, \b_hi, \a_lo
    orr.w \a_lo, \a_lo, \a_hi
    and.w \a_hi, \b_hi, \b_lo
.endm

.macro multiply_trits a_hi, a_lo, b_hi, b_lo
    and.w \b_lo, \b_lo, \a_lo
    eor.w \b_hi, \b_hi, \a_hi
    and.w \b_hi, \b_hi, \b_lo
.endm
