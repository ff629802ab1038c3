/* SPDX-License-Identifier: MIT */
/* void unsigned_products(uint64_t *sums, const key_rows *key, const uint32_t *x)
 *
 * Two rows share each load of x. Rows are read with LDR alone, so they may have any address. */
#include "params.h"
#include "pqrig_frame.inc"

#define COLUMNS  (N - 1)
#define UNROLLED 32 /* columns */

upper      .req r0
lower      .req r1
x          .req r2
x_end      .req r3 /* of the whole trips */
upper_low  .req r4
upper_high .req r5
lower_low  .req r6
lower_high .req r7
/* r8 to r11 hold coordinates of x, and r12 and lr words of a row. */

/* The frame. */
#define SUMS   0
#define NEXT   4 /* row */
#define ROWS   8 /* that are left */
#define STRIDE 12
#define X      16
#define FRAME  20

/* One or two columns of a row. Loads that leave their base alone overlap. */
.macro row_step row, low, high, first, second
    ldr.w r12, [\row, #offset]
.ifnb \second
    ldr.w lr, [\row, #offset + 4]
    umlal \low, \high, lr, \second
.endif
    umlal \low, \high, r12, \first
.endm

.macro step rows, first, second
    row_step upper, upper_low, upper_high, \first, \second
.if \rows == 2
    row_step lower, lower_low, lower_high, \first, \second
.endif
.endm

.macro columns rows, count
    .set offset, 0
.rept (\count) / 4
    ldm.w x!, {r8-r11}
    step \rows, r8, r9
    .set offset, offset + 8
    step \rows, r10, r11
    .set offset, offset + 8
.endr
.rept (\count) % 4
    ldr.w r8, [x], #4
    step \rows, r8
    .set offset, offset + 4
.endr
.endm

/* Multiplies the next one or two rows, and stores their sums. */
.macro take rows
    ldr.w upper, [sp, #NEXT]
    ldr.w r8, [sp, #STRIDE]
    ldr.w x, [sp, #X]
    add.w lower, upper, r8, lsl #2
    add.w r8, lower, r8, lsl #2
    str.w r8, [sp, #NEXT]
    add.w x_end, x, #4 * (COLUMNS - COLUMNS % UNROLLED)
.irp half, upper_low, upper_high, lower_low, lower_high
    mov.w \half, #0
.endr
1:  columns \rows, UNROLLED
    add.w upper, upper, #offset
    add.w lower, lower, #offset
    cmp.w x, x_end
    bne.w 1b
    columns \rows, COLUMNS % UNROLLED
    ldr.w r8, [sp, #SUMS]
    strd upper_low, upper_high, [r8], #8
.if \rows == 2
    strd lower_low, lower_high, [r8], #8
    str.w r8, [sp, #SUMS]
.endif
.endm

pqrig_function unsigned_products
    mov.w r12, r2
    ldm.w r1, {r1-r3}
    push.w {r0-r3, r12}
    b.w .Lnext
.Ltwo_rows:
    take 2
.Lnext:
    ldr.w r8, [sp, #ROWS]
    subs.w r8, r8, #2
    str.w r8, [sp, #ROWS]
    bpl.w .Ltwo_rows
    tst.w r8, #1
    beq.w .Ldone
    take 1
.Ldone:
    add.w sp, sp, #FRAME
pqrig_end_function
