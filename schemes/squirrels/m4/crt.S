/* SPDX-License-Identifier: MIT */
/* The loops of crt.h, whose inline functions explain the arithmetic. */
#include "pqrig_frame.inc"

/* void crt_terms(int32_t *terms, uint32_t *fractions, const word *v, size_t count,
 *                uint32_t factor, const modulus *m)
 * All of it is public. */
terms         .req r0
fractions     .req r1
v             .req r2
count         .req r3
factor        .req r4
p             .req r5
minus_inverse .req r6
/* r7 to r12 and lr hold a word, its fraction and their intermediate values. */

.macro term word, fraction
    umull r12, lr, \word, factor
    mul.w \word, r12, minus_inverse
    umlal r12, lr, \word, p                     /* lr is the rest, or that plus p */
    sub.w r12, lr, p
    and.w \word, p, r12, asr #31
    add.w r12, r12, \word                       /* the rest */
    mul.w r11, r12, minus_inverse               /* the quotient */
    adds.w \fraction, \fraction, r11
    sbc.w \word, \word, \word
    bic.w \word, p, \word                       /* p if the fraction carried */
    rsb.w \word, \word, #0
    umlal r12, \word, r11, p                    /* adds y to that */
.endm

pqrig_function crt_terms
    ldrd factor, r7, [sp, #36]
    ldrd p, minus_inverse, [r7]
    b.w 2f
1:  ldr.w r8, [v, #4]
    ldr.w r7, [v], #8
    ldrd r9, r10, [fractions]
    term r7, r9
    str.w r7, [terms], #4
    str.w r9, [fractions], #4
    term r8, r10
    str.w r8, [terms], #4
    str.w r10, [fractions], #4
2:  subs.w count, count, #2
    bpl.w 1b
    tst.w count, #1
    beq.w 3f
    ldr.w r7, [v]
    ldr.w r9, [fractions]
    term r7, r9
    str.w r7, [terms]
    str.w r9, [fractions]
3:
pqrig_end_function

.irp name, terms, fractions, v, count, factor, p, minus_inverse
    .unreq \name
.endr

/* void crt_fold(integer *w, const int32_t *terms, size_t count, const crt_step *step) */
w             .req r0
terms         .req r1
count         .req r2
secret        .req r3
minus_inverse .req r4
prime         .req r5
product       .req r6
/* r7 to r12 hold three words of w and their terms, and lr the low half of a sum. */

.macro fold offset, word, term
    smull lr, \word, \word, prime
    smlal lr, \word, \term, product
    mul.w \term, lr, minus_inverse
    smlal lr, \word, \term, secret
    str.w \word, [w, #\offset]
.endm

.macro fold_three offset
    ldm.w terms!, {r10-r12}
    ldr.w r7, [w, #\offset]
    ldr.w r8, [w, #\offset + 4]
    ldr.w r9, [w, #\offset + 8]
    fold \offset, r7, r10
    fold \offset+4, r8, r11
    fold \offset+8, r9, r12
.endm

pqrig_function crt_fold
    ldm.w r3, {secret, minus_inverse, prime, product}
    b.w 2f
1:
.irp offset, 0, 12, 24, 36
    fold_three \offset
.endr
    add.w w, w, #48
2:  subs.w count, count, #12
    bpl.w 1b
    adds.w count, count, #12
    beq.w 4f
3:  ldr.w r10, [terms], #4
    ldr.w r7, [w], #4
    fold -4, r7, r10
    subs.w count, count, #1
    bne.w 3b
4:
pqrig_end_function
