/* SPDX-License-Identifier: MIT */
/* void accumulate(narrow_four *sum, const int32_t *a, const int32_t *b, unsigned count)
 *
 * sum += a b / 2^32 modulo Q, on a multiple of four coefficients with |a b| < 6 Q^2. Each comes to
 * less than 1.1 Q, and then loses the nearest multiple of Q, going by 2^23. narrow.h has the
 * layout. */
#include "params.h"
#include "pqrig_frame.inc"

sum     .req r0
a_next  .req r1
b_next  .req r2
count   .req r3
w0      .req r4     /* a narrow_four */
w1      .req r5
w2      .req r6
last    .req r7     /* its fourth coefficient */
x       .req r8
y       .req r9
low     .req r10
q       .req r11
minus_q_inverse .req r12
to_quotient     .req lr  /* 2^32 / 2^23 */

/* value = (value >> 8) + the product of the coefficients `at` bytes on. */
.macro add_product value, at
    ldr.w x, [a_next, #\at]
    ldr.w y, [b_next, #\at]
    smull low, y, x, y
    mul x, low, minus_q_inverse
    smlal low, y, x, q
    add.w \value, y, \value, asr #8
    smmulr x, \value, to_quotient
    mls \value, x, q, \value
.endm

pqrig_function accumulate
    ldr.w q, =Q
    ldr.w minus_q_inverse, =-Q_INVERSE
    mov.w to_quotient, #1 << (32 - Q_BITS)
1:  ldm.w sum, {w0, w1, w2}
    lsl.w last, w2, #24
    bfi last, w1, #16, #8
    bfi last, w0, #8, #8
    add_product last, 12
    .irp k, 0, 1, 2
        add_product w\k, (4*\k)
        ubfx x, last, #8 * \k, #8
        orr.w w\k, x, w\k, lsl #8
        str w\k, [sum], #4
    .endr
    add.w a_next, a_next, #16
    add.w b_next, b_next, #16
    subs.w count, count, #4
    bne.w 1b
pqrig_end_function
