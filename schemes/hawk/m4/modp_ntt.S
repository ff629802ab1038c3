/* SPDX-License-Identifier: MIT */
/* The forward NTT modulo a 31-bit prime, two layers at a time, in six instructions a butterfly.
 *
 * A twiddle w is the fraction w / p, as in fraction.inc but in two words. The fractional part of
 * y w / p is then out by at most 3/4 in its last place, so p times it rounds to y w modulo p,
 * centred, for any y. That is added to an x of at most 2^30 in size, and the sum just fits.
 */
#include "macros.inc"

at      .req r0
p       .req r1
two     .req r2     /* about 2^32 / p */
t       .req r3
x0      .req r4     /* x0-x3: entries a stride apart */
x1      .req r5
x2      .req r6
x3      .req r7
u_low   .req r8     /* the first layer's twiddle */
u_high  .req r9
v_low   .req r10    /* the second layer's, for one half */
v_high  .req r11
w_low   .req r12    /* and for the other */
w_high  .req lr

array   .req s0
end     .req s1
table   .req s2
block   .req s3     /* 8 times the number of the layer's first block */
next    .req s4     /* the same for the next block */
limit   .req s5     /* of `at`, in this block */

/* To [-2^30, 2^30), by adding or subtracting p at most once. */
.macro shrink x
    smmulr t, \x, two
    mls \x, t, p, \x
.endm

.macro forward_butterfly x, y, w
    shrink \x
    mul t, \y, \w\()_high
    smmlar t, \y, \w\()_low, t
    smmlsr \y, t, p, \x
    smmlar \x, t, p, \x
.endm

/* The last pass also shrinks its results, to make them residues. */
.macro two_layers is_last
    forward_butterfly x0, x2, u
    forward_butterfly x1, x3, u
    forward_butterfly x0, x1, v
    forward_butterfly x2, x3, w
    .if \is_last
        .irp x, x0, x1, x2, x3
            shrink \x
        .endr
    .endif
.endm

/* Two layers on blocks of 4 stride bytes, if the array has as many. */
.macro pass stride
    vmov at, t, array, end
    sub.w t, t, at
    cmp.w t, #4 * \stride
    blo.w 3f
    vmov x0, block
    lsl.w t, x0, #2
    vmov block, t
1:  vmov t, table
    add.w x1, t, x0
    add.w x2, t, x0, lsl #1
    add.w x0, x0, #8
    vmov next, x0
    ldm.w x1, {u_low, u_high}
    ldm.w x2, {v_low, v_high, w_low, w_high}
    add.w t, at, #\stride
    vmov limit, t
2:  ldr.w x0, [at]
    ldr.w x1, [at, #\stride]
    ldr.w x2, [at, #2 * \stride]
    ldr.w x3, [at, #3 * \stride]
    two_layers 0
    str.w x3, [at, #3 * \stride]
    str.w x2, [at, #2 * \stride]
    str.w x1, [at, #\stride]
    str x0, [at], #4
    vmov t, limit
    cmp.w at, t
    bne.w 2b
    add.w at, at, #3 * \stride
    vmov x0, next
    vmov t, end
    cmp.w at, t
    bne.w 1b
3:
.endm

/* void modp_ntt_branch(int32_t *a, unsigned log_size, size_t branch, const modulus *m)
 *
 * Registers as named above. The tables of P0 and P1 lie one after the other, and the place of
 * twiddle 0 holds the prime.
 */
pqrig_function modp_ntt_branch
    ldr.w x0, [r3]
    fetch r3, modp_fractions
    ldr.w x1, [r3]
    cmp.w x0, x1
    beq.w 7f
    add.w r3, r3, #8 * N
7:  mov.w x3, r1
    mov.w x1, #4
    lsl.w x1, x1, x3
    add.w x1, at, x1
    lsl.w x0, r2, #3
    vmov array, end, at, x1
    vmov table, block, r3, x0
    add.w x2, r3, x0
    ldr.w p, [r3]
    mov.w two, #2

    /* An odd layer out goes first. x2 walks the upper half, and x3 is where that starts. */
    tst.w x3, #1
    beq.w 5f
    ldm.w x2, {u_low, u_high}
    lsl.w x0, x0, #1
    vmov block, x0
    sub.w x1, x1, at
    add.w x2, at, x1, lsr #1
    mov.w x3, x2
4:  ldr.w x0, [at]
    ldr.w x1, [x2]
    forward_butterfly x0, x1, u
    str x0, [at], #4
    str x1, [x2], #4
    cmp.w at, x3
    bne.w 4b

5:  .irp stride, 1024, 256, 64, 16
        .if \stride <= N
            pass \stride
        .endif
    .endr

    /* A block of the last pass is just four entries. The twiddles' addresses wait in the FPU. */
    vmov t, x0, table, block
    add.w x1, t, x0
    add.w x2, t, x0, lsl #1
    vmov at, array
6:  ldm.w x1!, {u_low, u_high}
    ldm.w x2!, {v_low, v_high, w_low, w_high}
    vmov s6, s7, x1, x2
    ldm.w at, {x0-x3}
    two_layers 1
    stm.w at!, {x0-x3}
    vmov x1, x2, s6, s7
    vmov t, end
    cmp.w at, t
    bne.w 6b
pqrig_end_function
