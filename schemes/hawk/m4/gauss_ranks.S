/* SPDX-License-Identifier: MIT */
/* void gauss_ranks(uint8_t *ranks, const gauss_group groups[BATCH_GROUPS])
 *
 * Two samples share each load of a row. A row is compared by a subtraction with borrow, over only
 * as many words as it has: when the rows lose a word, each sample's word is folded into the one
 * below, which it makes too large for any row unless it is zero.
 *
 * Registers as named below, and: s0 the next output; s1 the end of the groups.
 */
#include "gauss.h"
#include "macros.inc"

table   .req r0
group   .req r1
a_low   .req r2     /* one sample's number, and minus its output so far */
a_mid   .req r3
a_top   .req r4
a_rank  .req r5
b_low   .req r6     /* the other's */
b_mid   .req r7
b_top   .req r8
b_rank  .req r9
low     .req r10    /* a row */
mid     .req r11
top     .req r12
t       .req lr

.macro take_sign x
    and \x\()_rank, \x\()_mid, #1 << 31
    eor.w \x\()_mid, \x\()_mid, \x\()_rank
    asr.w \x\()_rank, \x\()_rank, #31 - 7
.endm

.macro fold_top x
    rsb.w t, \x\()_top, #0
    orr.w \x\()_mid, \x\()_mid, t
.endm

.macro fold_middle x
    cmp.w \x\()_mid, #1
    sbc.w t, t, t
    orn \x\()_low, \x\()_low, t
.endm

.macro compare x, words
    cmp.w \x\()_low, low
    .if \words > 1
        sbcs.w t, \x\()_mid, mid
    .endif
    .if \words > 2
        sbcs.w t, \x\()_top, top
    .endif
    sbc \x\()_rank, \x\()_rank, #0
.endm

/* The next `count` rows, which have `words` words. */
.macro scan count, words
    .rept \count
        ldr.w low, [table, #.Lrow]
        .if \words > 1
            ldr.w mid, [table, #.Lrow + 4]
        .endif
        .if \words > 2
            ldr.w top, [table, #.Lrow + 8]
        .endif
        compare a, \words
        compare b, \words
        .set .Lrow, .Lrow + 12
    .endr
.endm

/* Samples k and k + 1 of the group. */
.macro two_samples k
    ldr.w a_low, [group, #8 * \k]
    ldr.w a_mid, [group, #8 * \k + 4]
    ldr.w b_low, [group, #8 * \k + 8]
    ldr.w b_mid, [group, #8 * \k + 12]
    ldr.w t, [group, #32 + 2 * \k]
    ubfx a_top, t, #0, #15
    ubfx b_top, t, #16, #15
    take_sign a
    take_sign b
    .set .Lrow, 0
    scan GAUSS_LONG_ROWS, 3
    fold_top a
    fold_top b
    scan (GAUSS_ROWS-GAUSS_LONG_ROWS-GAUSS_SHORT_ROWS), 2
    fold_middle a
    fold_middle b
    scan GAUSS_SHORT_ROWS, 1
    vmov t, s0
    add.w a_rank, a_rank, b_rank, lsl #8
    rsb.w a_rank, a_rank, #0
    strh.w a_rank, [t, #\k]
.endm

pqrig_function gauss_ranks
    add.w t, group, #BATCH_GROUPS * GROUP_BYTES
    vmov s0, s1, r0, t
    fetch table, gauss_table
1:  two_samples 0
    two_samples 2
    add.w t, t, #GROUP_STRIDE
    vmov s0, t
    vmov t, s1
    add.w group, group, #GROUP_BYTES
    cmp.w group, t
    bne.w 1b
pqrig_end_function
