/* SPDX-License-Identifier: MIT */
/* Sums of products. */
#include "macros.inc"

sum     .req r0
a       .req r1
v       .req r2
v_far   .req r3     /* four polynomials on, where an offset from v no longer reaches */
x0      .req r4     /* x0, x1: entries of a */
x1      .req r5
y0      .req r6     /* y0, y1: entries of v */
y1      .req r7
low     .req r8
high    .req r9
q       .req r10
inverse .req r11    /* -1/Q modulo 2^32 */
limit   .req r12

#define UNROLLED 4

.macro load_term x, y, j, n
    ldrh.w \x, [a, #RESIDUES_BYTES * (\j) + 2 * \n]
    .if (\j) < 4
        ldr.w \y, [v, #POLY_BYTES * (\j) + 4 * \n]
    .else
        ldr.w \y, [v_far, #POLY_BYTES * (\j - 4) + 4 * \n]
    .endif
.endm

/* Entry n of the sum. Terms are loaded in twos, since a run of loads costs one cycle more than its
 * length. Montgomery's reduction leaves the result in the high word. */
.macro dot_entry count, n
    .irp j, 0, 2, 4, 6
        .if \j < \count
            load_term x0, y0, \j, \n
            .if \j + 1 < \count
                load_term x1, y1, (\j + 1), \n
            .endif
            .if \j == 0
                smull low, high, x0, y0
            .else
                smlal low, high, x0, y0
            .endif
            .if \j + 1 < \count
                smlal low, high, x1, y1
            .endif
        .endif
    .endr
    mul x0, low, inverse
    smlal low, high, x0, q
    str high, [sum], #4
.endm

.macro dot_if count
    cmp.w r3, #\count
    bne.w 2f
1:  add.w v_far, v, #4 * POLY_BYTES
    .irp n, 0, 1, 2, 3
        dot_entry \count, \n
    .endr
    add.w a, a, #2 * UNROLLED
    add.w v, v, #4 * UNROLLED
    cmp.w sum, limit
    bne.w 1b
    b.w .Ldot_done
2:
.endm

/* void poly_dot(poly *sum, const residues a[], const poly v[], unsigned count)
 *
 * Registers as named above. There is a loop for each count that poly.h allows.
 */
pqrig_function poly_dot
    movw q, #Q
    ldr.w inverse, =-Q_INVERSE
    add.w limit, sum, #POLY_BYTES
    dot_if 1
    dot_if (L - 1)
    dot_if L
.Ldot_done:
pqrig_end_function

/* uint64_t poly_norm(const poly *f)
 *
 *   r0, r1  the sum     r4-r11  coefficients     r2  the next of them     r3  their end
 */
pqrig_function poly_norm
    mov.w r2, r0
    add.w r3, r0, #POLY_BYTES
    mov.w r0, #0
    mov.w r1, #0
1:  .rept 2
        ldm r2!, {r4-r11}
        .irp x, r4, r5, r6, r7, r8, r9, r10, r11
            smlal r0, r1, \x, \x
        .endr
    .endr
    cmp.w r2, r3
    bne.w 1b
pqrig_end_function
