/* SPDX-License-Identifier: MIT */
/* The number-theoretic transform, in passes of two, three and three layers over eight registers.
 *
 * A twiddle w comes with its quotient, round(2^32 w / Q). Barrett's product of x and w is then
 * x w - Q round(x quotient / 2^32), and merges with the butterfly's sum into four instructions.
 */
#include "macros.inc"

f        .req r0
table    .req r1     /* the next group of ntt_groups */
x0       .req r2     /* x0-x7: coefficients */
x1       .req r3
x2       .req r4
x3       .req r5
x4       .req r6
x5       .req r7
x6       .req r8
x7       .req r9
q        .req r10
w        .req r11
quotient .req r12
t        .req lr
/* s0 and s1 end the inner and the outer loop; d1-d7 hold a group that serves many columns. */

#define TWIDDLE_BYTES 8
#define GROUP_BYTES   (7 * TWIDDLE_BYTES)
#define TABLE_BYTES   ((4 + 32) * GROUP_BYTES)

/* x0-x3 are `stride` coefficients apart, and so are x4-x7, which start `second` after x0. */
.macro load_eight stride, second
    .irp i, 0, 1, 2, 3, 4, 5, 6, 7
        ldr.w x\i, [f, #4 * (\i % 4 * \stride + \i / 4 * \second)]
    .endr
.endm

.macro store_eight stride, second, advance
    .irp i, 1, 2, 3, 4, 5, 6, 7
        str.w x\i, [f, #4 * (\i % 4 * \stride + \i / 4 * \second)]
    .endr
    str x0, [f], #4 * \advance
.endm

.macro from_fpu node
    vmov w, quotient, d\node
.endm

.macro from_table node
    ldrd w, quotient, [table, #TWIDDLE_BYTES * (\node - 1)]
.endm

/* u, v = u + v w, u - v w. It adds less than 0.52 Q to the bound. */
.macro forward u, v
    smmulr t, \v, quotient
    mls \v, \v, w, \u
    mla \v, t, q, \v
    rsb \u, \v, \u, lsl #1
.endm

/* The same for |v| < 2^32 / Q, after Plantard: the low word of v times the quotient is the
 * fractional part of v w / Q, so nearly that Q times it rounds to the remainder. It adds Q/2. */
.macro forward_small u, v, quotient
    mul t, \v, \quotient
    smmlsr \v, t, q, \u
    rsb \u, \v, \u, lsl #1
.endm

/* x = x w, below 0.52 Q in magnitude. */
.macro multiply x
    smmulr t, \x, quotient
    mul \x, \x, w
    mls \x, t, q, \x
.endm

/* u, v = v + u, v - u. */
.macro sum_and_difference u, v
    sub.w \v, \v, \u
    add.w \u, \v, \u, lsl #1
.endm

.macro backward u, v
    sum_and_difference \u, \v
    multiply \v
.endm

/* Fetches a twiddle, and uses it on up to four pairs. */
.macro with fetch, node, butterfly, u0, v0, u1, v1, u2, v2, u3, v3
    \fetch \node
    \butterfly \u0, \v0
    .ifnb \u1
        \butterfly \u1, \v1
    .endif
    .ifnb \u2
        \butterfly \u2, \v2
        \butterfly \u3, \v3
    .endif
.endm

.macro three_layers fetch
    with \fetch, 1, forward, x0, x4, x1, x5, x2, x6, x3, x7
    with \fetch, 2, forward, x0, x2, x1, x3
    with \fetch, 3, forward, x4, x6, x5, x7
    with \fetch, 4, forward, x0, x1
    with \fetch, 5, forward, x2, x3
    with \fetch, 6, forward, x4, x5
    with \fetch, 7, forward, x6, x7
.endm

/* As in the reference, twiddles are read backwards: the groups, and the nodes of each. */
.macro three_layers_back fetch
    with \fetch, 7, backward, x0, x1
    with \fetch, 6, backward, x2, x3
    with \fetch, 5, backward, x4, x5
    with \fetch, 4, backward, x6, x7
    with \fetch, 3, backward, x0, x2, x1, x3
    with \fetch, 2, backward, x4, x6, x5, x7
    with \fetch, 1, backward, x0, x4, x1, x5, x2, x6, x3, x7
.endm

/* Layers 3 to 5: four blocks of eight columns. */
.macro middle_pass layers, direction
    set_limit s1, f, POLY_BYTES, t
1:  vldm table, {d1-d7}
    add.w table, table, #\direction * GROUP_BYTES
    set_limit s0, f, 4 * 8, t
2:  load_eight 8, 32
    \layers from_fpu
    store_eight 8, 32, 1
    loop_until s0, f, t, 2b
    add.w f, f, #4 * (64 - 8)
    loop_until s1, f, t, 1b
    sub.w f, f, #POLY_BYTES
.endm

/* Layers 6 to 8: 32 blocks of one column. */
.macro narrow_pass layers, direction
    set_limit s0, f, POLY_BYTES, t
1:  load_eight 1, 4
    \layers from_table
    add.w table, table, #\direction * GROUP_BYTES
    store_eight 1, 4, 8
    loop_until s0, f, t, 1b
    sub.w f, f, #POLY_BYTES
.endm

/* void poly_ntt(poly *f)
 *
 * Registers as named above, but the first pass keeps its three quotients in table, w and quotient.
 * Its second layer multiplies values up to 2^15 + Q/2, which is below 2^32 / Q.
 */
pqrig_function poly_ntt
    movw q, #Q
    ldr.w t, =ntt_outer_twiddles
    ldr.w table, [t, #4]
    ldr.w w, [t, #4 + TWIDDLE_BYTES]
    ldr.w quotient, [t, #4 + 2 * TWIDDLE_BYTES]
    set_limit s0, f, POLY_BYTES / 4, t
1:  load_eight 64, 1
    forward_small x0, x2, table
    forward_small x1, x3, table
    forward_small x0, x1, w
    forward_small x2, x3, quotient
    forward_small x4, x6, table
    forward_small x5, x7, table
    forward_small x4, x5, w
    forward_small x6, x7, quotient
    store_eight 64, 1, 2
    loop_until s0, f, t, 1b
    sub.w f, f, #POLY_BYTES / 4

    ldr.w table, =ntt_groups
    middle_pass three_layers, 1
    narrow_pass three_layers, 1
pqrig_end_function

/* For `with`, which works on pairs. */
.macro multiply_both x, y
    multiply \x
    multiply \y
.endm

/* void poly_inverse_ntt(poly *f)
 *
 * Registers as named above. In the last pass, d1-d5 are ntt_outer_twiddles.
 */
pqrig_function poly_inverse_ntt
    movw q, #Q
    ldr.w table, =ntt_groups + TABLE_BYTES - GROUP_BYTES
    narrow_pass three_layers_back, -1
    middle_pass three_layers_back, -1

    ldr.w table, =ntt_outer_twiddles
    vldm table, {d1-d5}
    set_limit s0, f, POLY_BYTES / 4, t
1:  load_eight 64, 1
    with from_fpu, 3, backward, x0, x1, x4, x5
    with from_fpu, 2, backward, x2, x3, x6, x7
    sum_and_difference x0, x2
    sum_and_difference x1, x3
    sum_and_difference x4, x6
    sum_and_difference x5, x7
    with from_fpu, 4, multiply_both, x0, x1, x4, x5
    with from_fpu, 5, multiply_both, x2, x3, x6, x7
    store_eight 64, 1, 2
    loop_until s0, f, t, 1b
pqrig_end_function
