/* SPDX-License-Identifier: MIT */
/* The signer's transforms. A pass does two or three layers on entries held in registers. Its three
 * or seven twiddles wait in the FPU: s0 for the first layer, s1 and s2 for the second, and s3 to s6
 * for the third. */
#include "fraction.inc"

at      .req r0     /* the first entry in hand */
cursor  .req r1     /* the next input byte in the first pass, else 4 times the block's number */
limit   .req r2     /* of `at`, in this block */
q       .req r3
x0      .req r4     /* x0-x7: entries a stride apart */
x1      .req r5
x2      .req r6
x3      .req r7
x4      .req r8
x5      .req r9
x6      .req r10
x7      .req r11
t       .req r12
w       .req lr     /* the twiddle in use */

/* (x, y) = (x + w y, x - w y). The rounding multiplication adds as it goes. */
.macro forward_butterfly x, y
    mul t, \y, w
    smmlsr \y, t, q, \x
    smmlar \x, t, q, \x
.endm

/* (x, y) = (x + y, w (y - x)), where w is minus the inverse of the forward twiddle. */
.macro inverse_butterfly x, y
    sub.w t, \y, \x
    add.w \x, \x, \y
    mul t, t, w
    smmulr \y, t, q
.endm

/* Applies a butterfly to some pairs, with one twiddle. */
.macro with twiddle, butterfly, a, b, more:vararg
    .ifnb \twiddle
        vmov w, \twiddle
    .endif
    \butterfly \a, \b
    .ifnb \more
        with , \butterfly, \more
    .endif
.endm

.macro forward_2
    with s0, forward_butterfly, x0, x2, x1, x3
    with s1, forward_butterfly, x0, x1
    with s2, forward_butterfly, x2, x3
.endm

.macro forward_3
    with s0, forward_butterfly, x0, x4, x1, x5, x2, x6, x3, x7
    with s1, forward_butterfly, x0, x2, x1, x3
    with s2, forward_butterfly, x4, x6, x5, x7
    with s3, forward_butterfly, x0, x1
    with s4, forward_butterfly, x2, x3
    with s5, forward_butterfly, x4, x5
    with s6, forward_butterfly, x6, x7
.endm

/* An inverse pass has the twiddles of the block's mirror image, so it takes them backwards. */
.macro inverse_2
    with s2, inverse_butterfly, x0, x1
    with s1, inverse_butterfly, x2, x3
    with s0, inverse_butterfly, x0, x2, x1, x3
.endm

.macro inverse_3
    with s6, inverse_butterfly, x0, x1
    with s5, inverse_butterfly, x2, x3
    with s4, inverse_butterfly, x4, x5
    with s3, inverse_butterfly, x6, x7
    with s2, inverse_butterfly, x0, x2, x1, x3
    with s1, inverse_butterfly, x4, x6, x5, x7
    with s0, inverse_butterfly, x0, x4, x1, x5, x2, x6, x3, x7
.endm

/* Loads or stores 2^layers entries. The first goes last, to move the pointer on by `step`. */
.macro move op, base, layers, stride, step=0
    .irp i, 7, 6, 5, 4, 3, 2, 1
        .if \i < 1 << \layers
            \op\().w x\i, [\base, #\i * (\stride)]
        .endif
    .endr
    .if \step
        \op x0, [\base], #\step
    .else
        \op\().w x0, [\base]
    .endif
.endm

/* Block k of a layer has twiddle k, and is split into blocks 2k and 2k + 1 of the next. */
.macro fetch_twiddles layers
    fetch t, ntt_fractions
    add.w x0, t, cursor
    add.w x1, t, cursor, lsl #1
    add.w x2, t, cursor, lsl #2
    vldr s0, [x0]
    vldm x1, {s1-s2}
    .if \layers == 3
        vldm x2, {s3-s6}
    .endif
.endm

/* `layers` layers, of which the first in the forward direction is number `first`. Takes `at` to be
 * the array, and leaves it so. In an inverse pass x0 is the only entry that no twiddle touches, so
 * it alone is reduced: then all are at most 2 Q, and the next pass multiplies at most 16 Q. */
.macro pass direction, first, layers
    .set .Lstride, 4 * N >> (\first + \layers)
    .ifc \direction, forward
        .set .Lfrom, 4 << \first
        .set .Lstep, 4
    .else
        .set .Lfrom, (8 << \first) - 4
        .set .Lstep, -4
    .endif
    mov.w cursor, #.Lfrom
1:  fetch_twiddles \layers
    add.w limit, at, #.Lstride
2:  move ldr, at, \layers, .Lstride
    \direction\()_\layers
    .if .Lstep < 0 && \first > 0
        vmov w, s7
        times x0, w
    .endif
    move str, at, \layers, .Lstride, 4
    cmp.w at, limit
    bne.w 2b
    add.w at, at, #(.Lstride << \layers) - .Lstride
    add.w cursor, cursor, #.Lstep
    cmp.w cursor, #.Lfrom + (.Lstep << \first)
    bne.w 1b
    sub.w at, at, #4 * N
.endm

/* void ntt(int32_t spectrum[N], const int8_t a[N])
 *
 * Registers as named above. A layer adds at most Q / 2 to an entry's size.
 */
pqrig_function ntt
    movw q, #Q
    fetch t, ntt_fractions + 4
    vldm t, {s0-s6}
    add.w limit, at, #4 * N / 8
3:  move ldrsb, cursor, 3, N/8, 1
    forward_3
    move str, at, 3, 4*N/8, 4
    cmp.w at, limit
    bne.w 3b
    sub.w at, at, #4 * N / 8
#if LOG_N == 8
    pass forward, 3, 3
#elif LOG_N == 9
    pass forward, 3, 2
    pass forward, 5, 2
#else
    pass forward, 3, 3
    pass forward, 6, 2
#endif
pqrig_end_function

/* void inverse_ntt(int32_t a[N])
 *
 * Registers as named above; s7 is the fraction for 1. The first pass multiplies at most 8 times an
 * entry of 3.1 Q, or 4 times one of 4.1 Q.
 */
pqrig_function inverse_ntt
    movw q, #Q
    fetch t, FRACTION(1)
    vmov s7, t
#if LOG_N == 8
    pass inverse, 3, 3
#elif LOG_N == 9
    pass inverse, 5, 2
    pass inverse, 3, 2
#else
    pass inverse, 6, 2
    pass inverse, 3, 3
#endif
    pass inverse, 0, 3
pqrig_end_function
