/* SPDX-License-Identifier: MIT */
/* The transforms take two layers at a time, on quartets of coefficients, which leaves room for all
 * three twiddle factors in registers. Products are Barrett's: x w - round(x fraction / 2^32) Q is
 * at most Q / 2 + Q |x| / 2^33. zetas.h describes the tables. */
#include "params.h"
#include "pqrig_frame.inc"

p       .req r0     /* the quartets being worked on */
table   .req r1
x0      .req r2     /* a quartet */
x1      .req r3
x2      .req r4
x3      .req r5
wa      .req r6     /* the twiddle factor of the wider layer, and its fraction */
fa      .req r7
wb      .req r8     /* those of the narrower layer */
fb      .req r9
wc      .req r10
fc      .req r11
q       .req r12
t       .req lr
poly_end .req s0
run_end  .req s1
fscale   .req s2

#define POLY_BYTES (4 * N)
#define UNROLLED   4 /* quartets in the body of a loop */

/* (a, b) = (a - w b, a + w b), in four cycles: one is twice a, less the other. */
.macro forward_butterfly a, b, w, f
    smmulr t, \b, \f
    mla \b, \b, \w, \a
    mls \b, t, q, \b
    rsb \a, \b, \a, lsl #1
.endm

.macro multiply x, w, f
    smmulr t, \x, \f
    mul \x, \x, \w
    mls \x, t, q, \x
.endm

/* (a, b) = (a + b, w (a - b)) */
.macro inverse_butterfly a, b, w, f
    sub.w \b, \a, \b
    rsb \a, \b, \a, lsl #1
    multiply \b, \w, \f
.endm

.macro forward_layers
    forward_butterfly x0, x2, wa, fa
    forward_butterfly x1, x3, wa, fa
    forward_butterfly x0, x1, wb, fb
    forward_butterfly x2, x3, wc, fc
.endm

.macro inverse_layers
    inverse_butterfly x0, x1, wc, fc
    inverse_butterfly x2, x3, wb, fb
    inverse_butterfly x0, x2, wa, fa
    inverse_butterfly x1, x3, wa, fa
.endm

/* The sums are scaled by the factor in `table`; wa has it built in. */
.macro final_layers
    inverse_layers
    .irp x, x0, x1
        vmov t, fscale
        multiply \x, table, t
    .endr
.endm

.macro next_forward_twiddles
    ldmia.w table!, {wa, fa, wb, fb, wc, fc}
.endm

.macro next_inverse_twiddles
    ldmdb table!, {wa, fa, wb, fb, wc, fc}
.endm

/* Applies `layers` to coefficients `span` apart, `at` bytes on from `from`, and stores them
 * at p. */
.macro quartet layers, span, at, from=p
    .irp i, 0, 1, 2, 3
        ldr.w x\i, [\from, #\at + 4 * \span * \i]
    .endr
    \layers
    .irp i, 0, 1, 2, 3
        str.w x\i, [p, #\at + 4 * \span * \i]
    .endr
.endm

.macro repeat_until end, label
    vmov t, \end
    cmp.w p, t
    bne.w \label
.endm

/* `span` neighbouring quartets, which share their twiddle factors. Moves p on by .Lmoved bytes. */
.macro run layers, span, from=p
    .set .Lmoved, 0
    .if \span > UNROLLED
        .set .Lmoved, 4 * \span
        add.w t, p, #4 * \span
        vmov run_end, t
    .endif
2:  .irp at, 0, 4, 8, 12
        quartet \layers, \span, \at, \from
    .endr
    .ifnc \from, p
        add.w \from, \from, #4 * UNROLLED
    .endif
    .if \span > UNROLLED
        add.w p, p, #4 * UNROLLED
        repeat_until run_end, 2b
    .endif
.endm

/* Two layers over the whole polynomial. p starts and ends at its beginning. */
.macro pass direction, span
1:  .if \span == 1
        .irp at, 0, 16, 32, 48
            next_\direction\()_twiddles
            quartet \direction\()_layers, 1, \at
        .endr
        add.w p, p, #16 * UNROLLED
    .else
        next_\direction\()_twiddles
        run \direction\()_layers, \span
        add.w p, p, #16 * \span - .Lmoved
    .endif
    repeat_until poly_end, 1b
    sub.w p, p, #POLY_BYTES
.endm

.macro prepare
    add.w t, p, #POLY_BYTES
    vmov poly_end, t
    ldr.w q, =Q
.endm

/* void ntt(poly *w_hat, const poly *w)
 *
 * Each layer adds less than 0.51 Q to the bound, so |w_hat| < 5.1 Q. The first pass reads w through
 * `table`.
 */
pqrig_function ntt
    prepare
    ldr.w t, =quartet_zetas
    ldm.w t, {wa, fa, wb, fb, wc, fc}
    run forward_layers, 64, table
    sub.w p, p, #.Lmoved
    ldr.w table, =quartet_zetas + 24
    pass forward, 16
    pass forward, 4
    pass forward, 1
pqrig_end_function

/* void inverse_ntt(poly *w)
 *
 * Takes |w| < 0.79 Q. Sums at most double in each layer, so they stay below 203 Q < 2^31, and the
 * last products are within Q / 2 + 203 Q^2 / 2^33 < 0.7 Q.
 */
pqrig_function inverse_ntt
    prepare
    ldr.w table, =quartet_zetas + 24 * (1 + 4 + 16 + 64)
    pass inverse, 1
    pass inverse, 4
    pass inverse, 16
    ldr.w t, =final_zetas
    ldm.w t, {table, x0, wa, fa, wb, fb, wc, fc}
    vmov fscale, x0
    run final_layers, 64
pqrig_end_function
