/* SPDX-License-Identifier: MIT */
/* The forward transform. butterfly.inc has the register plan. */
#include "butterfly.inc"

/* The layers with spans 2 `span` and `span`. Group i of the first has the twiddle factor psi^(2e),
 * where e = brv(2i), and its two halves then have psi^e and psi^(e + N/2). The table holds each of
 * these negated, as psi^(e - N) = -psi^e, counting back from its end. */
.macro forward_pass span
    plan_pass 2
    .set .Lto_x1, 4 * \span
    .set .Lto_x2, 8 * \span
    vmov p, first
    mov.w group, #N / (4 * \span)
1:  rbit t, group
    vmov x3, powers
    sub.w x1, x3, t, lsr #30 - LOG_N
    sub.w x0, x3, t, lsr #29 - LOG_N
    sub.w x2, x1, #8 * N / 2
    load_twiddles
    quartets p, \span, 4, (16*\span)
    add.w group, group, #1
    cmp.w group, #N / (2 * \span)
    bne.w 1b
.endm

.macro load_negated_psi_power w, exponent
    find_psi_power (N+\exponent)
    load_fraction \w\()_low, \w\()_high, .Lpower
.endm

/* void poly_ntt(poly *f_hat, const poly *f)
 *
 * The first pass reads f through `group`, and takes one layer or two so that pairs remain.
 */
pqrig_function poly_ntt
    .set .Lsign, -1
    .set .Lbound, 1 << Q_BITS
    vmov first, p
    address t, inverse_psi_powers + 8 * N
    vmov powers, t
    constant q, Q
    load_negated_psi_power wa, (N/2)
#if LOG_N == 10
    load_negated_psi_power wb, (N/4)
    load_negated_psi_power wc, (3*N/4)
    plan_pass 2
    .set .Lto_x1, N
    .set .Lto_x2, 2 * N
    quartets group, (N/4), 4, N
#else
from_upper .req r10
upper      .req r11
lower_end  .req r12
    plan_pass 1
    .if .Lreduce_x0
        .error "the first layer has no reduction"
    .endif
    add.w from_upper, group, #2 * N
    add.w upper, p, #2 * N
    mov.w lower_end, upper
1:  ldr.w x1, [group, #4]
    ldr.w x3, [from_upper, #4]
    ldr x0, [group], #8
    ldr x2, [from_upper], #8
    butterfly x0, x2, wa
    butterfly x1, x3, wa
    str.w x1, [p, #4]
    str.w x3, [upper, #4]
    str x0, [p], #8
    str x2, [upper], #8
    cmp.w p, lower_end
    bne.w 1b
    forward_pass 256
#endif
    forward_pass 64
    forward_pass 16
    forward_pass 4
    forward_pass 1
pqrig_end_function

/* void poly_make_multiplier(poly *f_hat)
 *
 * wa holds 2^32 / N, where 1 / N is Q - (Q - 1) / N; `group` is the end of f_hat.
 */
pqrig_function poly_make_multiplier
    constant q, Q
    load_fraction wa_low, wa_high, ((((1<<32)%Q)*(Q-(Q-1)/N))%Q)
    add.w group, p, #4 * N
1:  ldm.w p, {r2-r5, r10-r12, lr}
    .set .Lat, 0
    .irp x, r2, r3, r4, r5, r10, r11, r12, lr
        multiply \x, wa_low, wa_high, t
        str.w \x, [p, #.Lat]
        .set .Lat, .Lat + 4
    .endr
    add.w p, p, #.Lat
    cmp.w p, group
    bne.w 1b
pqrig_end_function
