/* SPDX-License-Identifier: MIT */
/* The polynomial of exp_steps.h, on magnitudes, so that UMAAL can take every carry.
 *
 * A step is |p| = |c| - floor((|p| e + rounding) / 2^(48 + shift)). With e shifted left by
 * 16 - shift, that quotient is the top half of a product of two words by two. */
#include "exp_steps.h"

p_lo .req r4      /* p_lo, p_hi: |p| */
p_hi .req r5
e_lo .req r6      /* e_lo, e_hi: e, shifted left by .Lscale */
e_hi .req r7
t0   .req r8
t1   .req r9
t2   .req r10
/* d0 is |EXP_START|, and d1-d7 are the |c|. */

.macro magnitude value
    .if \value < 0
        .quad -(\value)
    .else
        .quad \value
    .endif
.endm

#define MAGNITUDE(shift, c) magnitude c;
    .section .rodata.exp_constants, "a", %progbits
    .balign 4
exp_constants:
    magnitude EXP_START
    EXP_STEPS(MAGNITUDE)

.macro load_exp_constants
    ldr.w t0, =exp_constants
    vldm t0, {d0-d7}
.endm

/* The two halves that the roundings add lie in the second word. Where c is positive the product was
 * negative, and its ties go the other way: what is added is their complement. */
.macro exp_step shift, c
    .if .Lscale != 16 - \shift
        .set .Lscale, .Lscale + 1
        adds.w e_lo, e_lo, e_lo
        adc.w e_hi, e_hi, e_hi
    .endif
    .set .Lhalves, (1 << 31) | (1 << (31 - \shift))
    .if \c < 0
        umull t0, t1, p_lo, e_lo
        mov.w t0, #.Lhalves
    .else
        mov.w t0, #-1
        mov.w t1, #0
        umlal t0, t1, p_lo, e_lo
        mvn.w t0, #.Lhalves
    .endif
    umaal t1, t0, p_lo, e_hi
    mov.w t2, #0
    umlal t1, t2, p_hi, e_lo
    umaal t0, t2, p_hi, e_hi
    .set .Lstep, .Lstep + 1
    .irp step, 1, 2, 3, 4, 5, 6, 7
        .if \step == .Lstep
            vmov p_lo, p_hi, d\step
        .endif
    .endr
    subs.w p_lo, p_lo, t0
    sbc.w p_hi, p_hi, t2
.endm

/* The first shift is 3, and each is the one before or one less. */
#define EXP_FIRST_SCALE (16 - 3)
#define STEP(shift, c)  exp_step shift, c;

/* From e, shifted left by EXP_FIRST_SCALE, to p. Overwrites all named above. */
.macro exp_minus
    .set .Lscale, EXP_FIRST_SCALE
    .set .Lstep, 0
    vmov p_lo, p_hi, d0
    EXP_STEPS(STEP)
.endm
