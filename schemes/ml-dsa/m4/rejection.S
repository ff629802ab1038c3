/* SPDX-License-Identifier: MIT */
/* The inner loops of the two rejection samplers. */
#include "params.h"
#include "pqrig_frame.inc"

to      .req r0
from    .req r1

/* int32_t *keep_below_q(int32_t *out, const uint8_t *in, const uint8_t *end)
 *
 * CoeffFromThreeBytes on a multiple of eight candidates. Returns the end of those it kept. `in` is
 * word-aligned, and is read before `out` is written, twelve bytes at a time.
 *
 *   r3-r5  three words    r6  a candidate    r7  Q
 */
from_end .req r2

.macro keep_candidate
    cmp.n r6, r7
    it lo
    strlo r6, [to], #4
.endm

pqrig_function keep_below_q, r4-r7
    ldr.w r7, =Q
1:  .rept 2
        ldmia.w from!, {r3-r5}
        ubfx r6, r3, #0, #Q_BITS
        keep_candidate
        lsr.w r6, r3, #24
        bfi r6, r4, #8, #Q_BITS - 8
        keep_candidate
        lsr.w r6, r4, #16
        bfi r6, r5, #16, #Q_BITS - 16
        keep_candidate
        ubfx r6, r5, #8, #Q_BITS
        keep_candidate
    .endr
    cmp.n from, from_end
    bne.n 1b
pqrig_end_function

/* int32_t *keep_bounded(int32_t *out, const uint32_t *in, const uint32_t *accepted, unsigned words)
 *
 * CoeffFromHalfByte on the half bytes whose top bit is set in `accepted`, which alone steers it.
 * Returns the end of those it kept; `out` needs room for all.
 *
 *   r4  eight half bytes    r5  their flags    r6  a coefficient    r7, r12, lr  for the remainder
 */
accepted .req r2
words    .req r3

pqrig_function keep_bounded, r4-r7
    mov.w r12, #13
    mov.w lr, #5
1:  ldr r4, [from], #4
    ldr r5, [accepted], #4
    .irp bit, 0, 4, 8, 12, 16, 20, 24, 28
        ubfx r6, r4, #\bit, #4
#if ETA == 2
        mul r7, r6, r12
        lsr.w r7, r7, #6 /* 13 b / 64 is b / 5, for b < 16 */
        mls r6, r7, lr, r6
#endif
        rsb.w r6, r6, #ETA
        str.n r6, [to]
        lsrs.n r5, r5, #4
        it cs
        addcs.n to, #4
    .endr
    subs.n words, #1
    bne.n 1b
pqrig_end_function
