/* SPDX-License-Identifier: MIT */
/* unsigned dot(const trits *x, const trits *y, size_t words)
 *
 * r4-r7 a word of x, r8-r11 one of y: both halves of the high plane, then of the low.
 */
#include "trits.inc"

x      .req r0
y      .req r1
words  .req r2
sum_hi .req r3
sum_lo .req r12

.macro one_word
    ldm.w x!, {r4-r7}
    ldm.w y!, {r8-r11}
    multiply_trits r4, r6, r8, r10
    add_trits sum_hi, sum_lo, r8, r10
    multiply_trits r5, r7, r9, r11
    add_trits sum_hi, sum_lo, r9, r11
.endm

pqrig_function dot
    mov.w sum_hi, #0
    mov.w sum_lo, #0
    repeat words, one_word
    .irp places, 16, 8, 4, 2, 1
        lsr.w r4, sum_hi, #\places
        lsr.w r5, sum_lo, #\places
        add_trits sum_hi, sum_lo, r4, r5
    .endr
    and.w r0, sum_hi, #1
    and.w sum_lo, sum_lo, #1
    add.w r0, r0, sum_lo
pqrig_end_function
