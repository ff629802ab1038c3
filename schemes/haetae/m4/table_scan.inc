/* SPDX-License-Identifier: MIT */
/* The table sampler, for eight values at once: two to a register.
 *
 * USUB16 and SEL choose without a branch. Each entry is loaded once for all eight. */

x0      .req r2      /* x0-x3: the number of entries so far that are below each g */
x1      .req r3
x2      .req r4
x3      .req r5
g0      .req r6      /* g0-g3: the values */
g1      .req r7
g2      .req r8
g3      .req r9
entry0  .req r10
entry1  .req r11
entries .req r12
count   .req lr      /* of entries so far, in both halves */

#define BOTH_HALVES 0x00010001

/* The table rises, so x is the count at the last entry that is below g. */
.macro compare_with entry
    add.w count, count, #BOTH_HALVES
    .irp i, 0, 1, 2, 3
        usub16 r0, \entry, g\i
        sel x\i, x\i, count
    .endr
.endm

/* From g0-g3 to x0-x3. Overwrites r0, and all named above but the g. */
.macro scan_table
    ldr.w entries, =cdt_pairs
    .irp register, x0, x1, x2, x3, count
        mov.w \register, #0
    .endr
9:  .rept 8
        ldrd entry0, entry1, [entries], #8
        compare_with entry0
        compare_with entry1
    .endr
    cmp.w count, #64 * BOTH_HALVES
    bne.w 9b
.endm
