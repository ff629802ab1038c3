/* SPDX-License-Identifier: MIT */
/* Two merged layers of Cooley-Tukey butterflies, for both directions of the transform.
 *
 * A butterfly takes four cycles, and adds at most HALF_Q to the bound on the coefficients whatever
 * the size of the one it multiplies. The assembler follows that bound in .Lbound and puts in a
 * reduction just where a word could overflow. Two layers at a time is as many as leave room for
 * their twiddle factors in registers; a third would cost more in reloads than it saves.
 */
#include "plantard.inc"

p       .req r0     /* the coefficients being worked on */
group   .req r1     /* which twiddle factors are loaded */
x0      .req r2
x1      .req r3
x2      .req r4
x3      .req r5
t       .req r6
q       .req r7
wa_low  .req r8     /* wa: the twiddle factor of the first layer */
wa_high .req r9
wb_low  .req r10    /* wb, wc: those of the second */
wb_high .req r11
wc_low  .req r12
wc_high .req lr

first     .req s0   /* the address of coefficient 0 */
powers    .req s1   /* where the offsets into inverse_psi_powers start */
group_end .req s2

#define WORD_MAX   0x7fffffff
#define RECIPROCAL (((1 << 32) + HALF_Q) / Q) /* 13 or 5 */

/* x = x modulo Q, roughly. The quotient steps every 2^32 / RECIPROCAL and is at most
 * RECIPROCAL / 2, so what is left is half a step plus that many times the step's distance from Q:
 * 0.72 Q in p-I. In p-III it is 2^31 - 2 Q, which leaves room for exactly four layers. */
.macro reduce x
    mov.w t, #RECIPROCAL
    smmulr t, \x, t
    mls \x, t, q, \x
.endm

.set .Lexcess, (1 << 32) - RECIPROCAL * Q
.if .Lexcess < 0
    .set .Lexcess, -.Lexcess
.endif
.set .Lreduced_bound, ((1 << 31) + (RECIPROCAL / 2) * .Lexcess + RECIPROCAL - 1) / RECIPROCAL

/* Decides which inputs of a pass to reduce, and moves .Lbound on to its outputs. x0 is added to in
 * each layer, x1 only in the first of two; the others are multiplied at once. */
.macro plan_pass layers
    .set .Lreduce_x0, (.Lbound + \layers * HALF_Q) > WORD_MAX
    .set .Lreduce_x1, (.Lbound + HALF_Q) > WORD_MAX
    .if .Lreduce_x0
        .set .Lbound, .Lreduced_bound
    .endif
    .set .Lbound, .Lbound + \layers * HALF_Q
    .if .Lbound > WORD_MAX
        .error "a coefficient could overflow"
    .endif
.endm

/* out = a + sign b w, where t is the fractional part of b w / Q. */
.macro add_product out, a, sign
    .if \sign > 0
        smmlar \out, t, q, \a
    .else
        smmlsr \out, t, q, \a
    .endif
.endm

/* a, b = a + b w, a - b w, where w is .Lsign times the loaded factor. */
.macro butterfly a, b, w
    fraction_of t, \b, \w\()_low, \w\()_high
    add_product \b, \a, -.Lsign
    add_product \a, \a, .Lsign
.endm

/* Four butterflies on the words at offsets `at` + 0, .Lto_x1, .Lto_x2 and their sum, read through
 * `from` and written through p. The first store after a run of loads is free, so x2 is left in t
 * for the next quartet to store; .Lunstored is its offset, or -1. */
.macro quartet from, at
    ldr.w x0, [\from, #\at]
    ldr.w x1, [\from, #\at + .Lto_x1]
    ldr.w x2, [\from, #\at + .Lto_x2]
    ldr.w x3, [\from, #\at + .Lto_x1 + .Lto_x2]
    finish_stores
    .if .Lreduce_x0
        reduce x0
    .endif
    .if .Lreduce_x1
        reduce x1
    .endif
    butterfly x0, x2, wa
    butterfly x1, x3, wa
    butterfly x0, x1, wb
    fraction_of t, x3, wc_low, wc_high
    add_product x3, x2, -.Lsign
    str.w x0, [p, #\at]
    str.w x1, [p, #\at + .Lto_x1]
    str.w x3, [p, #\at + .Lto_x1 + .Lto_x2]
    add_product t, x2, .Lsign
    .set .Lunstored, \at + .Lto_x2
.endm

.set .Lunstored, -1
.macro finish_stores
    .if .Lunstored >= 0
        str.w t, [p, #.Lunstored]
    .endif
    .set .Lunstored, -1
.endm

/* `count` quartets, `step` bytes apart, in straight-line code. Leaves the pointers unchanged. */
.macro quartet_run from, count, step
    .set .Lat, 0
    .rept \count
        quartet \from, .Lat
        .set .Lat, .Lat + \step
    .endr
    finish_stores
.endm

/* All the quartets that share the loaded factors: `count` of them, `step` bytes apart. Then moves p
 * to `next` bytes after where it began. `from` is p, or a second pointer that moves with it. */
.macro quartets from, count, step, next
    .if \count > 4
        add.w t, p, #\count * \step
        vmov group_end, t
2:      quartet_run \from, 4, \step
        .ifnc \from, p
            add.w \from, \from, #4 * \step
        .endif
        add.w p, p, #4 * \step
        vmov t, group_end
        cmp.w p, t
        bne.w 2b
        advance (\next-\count*\step)
    .elseif \step < 4096 || \count == 1
        quartet_run \from, \count, \step
        advance \next
    .else /* beyond the reach of an immediate offset */
        .rept \count - 1
            quartet_run \from, 1, 0
            advance \step
        .endr
        quartet_run \from, 1, 0
        advance (\next-(\count-1)*\step)
    .endif
.endm

.macro advance bytes
    .if \bytes < -4095
        sub.w p, p, #(-\bytes) & ~255
        sub.w p, p, #(-\bytes) & 255
    .elseif \bytes < 0
        subw p, p, #-\bytes
    .elseif \bytes > 0
        add.w p, p, #\bytes
    .endif
.endm

/* Loads wa, wb and wc from the addresses in x0, x1 and x2. */
.macro load_twiddles
    ldr.w wb_low, [x1]
    ldr.w wb_high, [x1, #4]
    ldr.w wa_low, [x0]
    ldr.w wa_high, [x0, #4]
    ldr.w wc_low, [x2]
    ldr.w wc_high, [x2, #4]
.endm
