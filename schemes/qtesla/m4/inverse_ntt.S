/* SPDX-License-Identifier: MIT */
/* The inverse transform. butterfly.inc has the register plan.
 *
 * A Gentleman-Sande butterfly takes five cycles and doubles the bound, so this is Cooley-Tukey too:
 * a cyclic transform by decimation in time, in which the layer with span m gives the pair at j the
 * twiddle factor psi^(-j N/m), and then a twist of coefficient j by psi^-j. The twist also centres
 * the result, and its pass writes the high bits while it has each coefficient at hand.
 */
#include "butterfly.inc"

.set .Lsign, 1

high_bits .req s3   /* the argument `high` */
last      .req s4   /* the end of the coefficients */

/* The most that the first butterflies get: a Montgomery product of [0, Q) and a centred value. */
#define INPUT_BOUND (HALF_Q + 1 + ((Q * HALF_Q) >> 32) + 1)

.macro begin_inverse
    vmov first, p
    vmov high_bits, r1
    add.w t, p, #4 * N
    vmov last, t
    constant q, Q
.endm

.macro begin_first_pass
    begin_inverse
    find_psi_power (2*N-N/2)
    load_fraction wa_low, wa_high, .Lpower
.endm

/* Ends a function with a tail call of finish_inverse on its first two arguments. */
.macro end_first_pass
    vmov r0, first
    vmov r1, high_bits
    pqrig_end_function finish_inverse
.endm

/* a, b = a + b, a - b */
.macro plain_butterfly a, b
    add.w \a, \a, \b
    sub.w \b, \a, \b, lsl #1
.endm

/* The layers with spans 1 and 2 on x0-x3, whose only twiddle factor other than 1 is in wa. */
.macro first_layers
    plain_butterfly x0, x1
    plain_butterfly x2, x3
    butterfly x1, x3, wa
    plain_butterfly x0, x2
    str.w x1, [p, #4]
    str.w x2, [p, #8]
    str.w x3, [p, #12]
    str x0, [p], #16
.endm

/* x = x y / 2^32 modulo Q; overwrites y and `scratch`. */
.macro montgomery x, y, scratch
    smull \y, \x, \x, \y
    mul \scratch, \y, minus_q_inverse
    smlal \y, \x, \scratch, q
.endm

/* void poly_multiply(poly *product, uint8_t high[N], const poly *a_hat, const poly *multiplier)
 *
 * Takes the pointwise product in the first pass, where `group`, wb and wc lend their registers.
 */
a_hat           .req r10
multiplier      .req r11
minus_q_inverse .req r12
y0              .req r1
y1              .req lr

pqrig_function poly_multiply
    begin_first_pass
    mov.w a_hat, r2
    mov.w multiplier, r3
    constant minus_q_inverse, -Q_INVERSE
1:  .rept 2
        ldr.w x0, [a_hat]
        ldr.w x1, [a_hat, #4]
        ldr.w x2, [a_hat, #8]
        ldr.w x3, [multiplier, #4]
        ldr.w y0, [multiplier]
        ldr.w y1, [multiplier, #8]
        montgomery x0, y0, t
        montgomery x1, x3, t
        montgomery x2, y1, t
        ldr.w x3, [a_hat, #12]
        ldr.w y0, [multiplier, #12]
        montgomery x3, y0, t
        add.w a_hat, a_hat, #16
        add.w multiplier, multiplier, #16
        first_layers
    .endr
    vmov t, last
    cmp.w p, t
    bne.w 1b
end_first_pass

/* void poly_inverse_ntt(poly *f, uint8_t high[N])
 *
 * Centres the input in the first pass, by multiplying it by the 1 in wb. `group` is the end of f.
 */
pqrig_function poly_inverse_ntt
    begin_first_pass
    load_fraction wb_low, wb_high, 1
    vmov group, last
1:  ldm.w p, {r2-r5}
    .irp x, x0, x1, x2, x3
        multiply \x, wb_low, wb_high, t
    .endr
    first_layers
    cmp.w p, group
    bne.w 1b
end_first_pass

/* The layers with spans `span` and 2 `span`. `group` is the offset in the table of psi^-e, where
 * e = j N / (2 span); the three twiddle factors are psi^-2e, psi^-e and psi^-(e + N/2). */
.macro inverse_pass span
    plan_pass 2
    .set .Lto_x1, 8 * \span
    .set .Lto_x2, 4 * \span
    vmov p, first
    mov.w group, #0
1:  vmov x3, powers
    add.w x1, x3, group
    add.w x0, x3, group, lsl #1
    add.w x2, x1, #8 * N / 2
    load_twiddles
    quartets p, (N/(4*\span)), (16*\span), 4
    add.w group, group, #8 * N / (2 * \span)
    cmp.w group, #8 * N / 2
    bne.w 1b
.endm

/* Twists x by the factor in w, stores it at [coefficients, #at] and its high bits
 * at [high, #byte]. */
.macro finish_coefficient x, w, coefficients, at, byte
    multiply \x, \w\()_low, \w\()_high, t
    str.w \x, [\coefficients, #\at]
    add.w \x, \x, rounding
    asr.w \x, \x, #D
    strb.w \x, [high, #\byte]
.endm

high     .req r1
twist    .req r12
rounding .req lr

/* void finish_inverse(poly *f, uint8_t high[N])
 *
 * Everything after the first pass. In the twist, `high` and `twist` walk the output and the table.
 */
pqrig_function finish_inverse
    begin_inverse
    address t, inverse_psi_powers
    vmov powers, t
    .set .Lbound, 4 * INPUT_BOUND
    .if .Lbound > WORD_MAX
        .error "the first pass could overflow"
    .endif
    inverse_pass 4
    inverse_pass 16
    inverse_pass 64
    inverse_pass 256

    vmov p, first
    vmov high, high_bits
    vmov twist, powers
    constant rounding, ((1<<(D-1))-1)
#if LOG_N == 10
1:  .irp at, 0, 16
        ldr.w x0, [p, #\at]
        ldr.w x1, [p, #\at + 4]
        ldr.w x2, [p, #\at + 8]
        ldr.w x3, [p, #\at + 12]
        ldm.w twist!, {r8-r11}
        finish_coefficient x0, wa, p, \at, (\at/4)
        finish_coefficient x1, wb, p, (\at+4), (\at/4+1)
        ldm.w twist!, {r8-r11}
        finish_coefficient x2, wa, p, (\at+8), (\at/4+2)
        finish_coefficient x3, wb, p, (\at+12), (\at/4+3)
    .endr
    add.w p, p, #32
    add.w high, high, #8
    vmov t, last
    cmp.w p, t
    bne.w 1b
#else
/* One layer is left, with span N/2. It shares the pass of the twist. */
upper   .req r4
twiddle .req r5
    plan_pass 1
    add.w upper, p, #2 * N
    mov.w twiddle, twist
1:  .irp j, 0, 1, 2, 3
        add.w t, twist, #8 * N / 2
        ldr.w x0, [p, #4 * \j]
        ldr.w x1, [upper, #4 * \j]
        ldr.w wa_low, [twiddle, #16 * \j]
        ldr.w wa_high, [twiddle, #16 * \j + 4]
        ldr.w wb_low, [t, #8 * \j]
        ldr.w wb_high, [t, #8 * \j + 4]
        .if .Lreduce_x0
            reduce x0
        .endif
        butterfly x0, x1, wa
        ldr.w wa_low, [twist, #8 * \j]
        ldr.w wa_high, [twist, #8 * \j + 4]
        finish_coefficient x0, wa, p, (4*\j), \j
        finish_coefficient x1, wb, upper, (4*\j), (N/2+\j)
    .endr
    add.w p, p, #16
    add.w upper, upper, #16
    add.w high, high, #4
    add.w twist, twist, #32
    add.w twiddle, twiddle, #64
    vmov t, last
    cmp.w upper, t
    bne.w 1b
#endif
pqrig_end_function
