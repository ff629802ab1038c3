/* SPDX-License-Identifier: MIT */
/* void dot_product(poly *sum_hat, const poly *a_hat, const poly *b_hat, unsigned count)
 *
 * Sums in 64 bits, with one Montgomery reduction, which divides by 2^32. The largest sum is under
 * (7 + 5.1) 5.1 Q^2, which leaves less than Q / 2 + 0.13 Q.
 */
#include "params.h"
#include "pqrig_frame.inc"

sum      .req r0
a_near   .req r1    /* a load reaches four polynomials from its base */
b_near   .req r2
count    .req r3
a_far    .req r3
b_far    .req r4
x0       .req r5    /* two terms' factors */
y0       .req r6
x1       .req r7
y1       .req r8
low      .req r9
high     .req r10
q        .req r11
minus_q_inverse .req r12
sum_end  .req lr

#define POLY_BYTES (4 * N)
#define UNROLLED   4

.macro load_term x, y, j, at
    .if \j < 4
        ldr.w \x, [a_near, #\j * POLY_BYTES + \at]
        ldr.w \y, [b_near, #\j * POLY_BYTES + \at]
    .else
        ldr.w \x, [a_far, #(\j - 4) * POLY_BYTES + \at]
        ldr.w \y, [b_far, #(\j - 4) * POLY_BYTES + \at]
    .endif
.endm

/* Terms j and j + 1, as far as there are any. Loads in a row take a cycle each. */
.macro add_terms terms, j, at
    .if \j < \terms
        load_term x0, y0, \j, \at
        .if \j + 1 < \terms
            load_term x1, y1, (\j+1), \at
        .endif
        .if \j == 0
            smull low, high, x0, y0
        .else
            smlal low, high, x0, y0
        .endif
        .if \j + 1 < \terms
            smlal low, high, x1, y1
        .endif
    .endif
.endm

.macro sum_products terms
    .if \terms > 4
        add.w a_far, a_near, #4 * POLY_BYTES
        add.w b_far, b_near, #4 * POLY_BYTES
    .endif
1:  .irp at, 0, 4, 8, 12
        .irp j, 0, 2, 4, 6
            add_terms \terms, \j, \at
        .endr
        mul x0, low, minus_q_inverse
        smlal low, high, x0, q
        str high, [sum], #4
    .endr
    add.w a_near, a_near, #4 * UNROLLED
    add.w b_near, b_near, #4 * UNROLLED
    .if \terms > 4
        add.w a_far, a_far, #4 * UNROLLED
        add.w b_far, b_far, #4 * UNROLLED
    .endif
    cmp.w sum, sum_end
    bne.w 1b
.endm

pqrig_function dot_product
    ldr.w q, =Q
    ldr.w minus_q_inverse, =-Q_INVERSE
    add.w sum_end, sum, #POLY_BYTES
    cmp.w count, #L
    beq.w .Lrow
    bhi.w .Llonger_row
    sum_products 1
    b.w .Ldone
.Lrow:
    sum_products L
    b.w .Ldone
.Llonger_row:
    sum_products (L+1)
.Ldone:
pqrig_end_function
