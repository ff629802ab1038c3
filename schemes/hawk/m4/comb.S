/* SPDX-License-Identifier: MIT */
/* void add_comb_rows(uint32_t sum[8], const uint32_t *table, const uint16_t offsets[BINARY_WORDS])
 *
 * The inner loop of binary_product.c. r4-r11 the sum, s0 its address; others as named below.
 */
#include "macros.inc"

row     .req r0
table   .req r1
offsets .req r2

/* Adds words of the row, from byte `at` on, to three registers; or to two, and finds the next
 * row. */
.macro add_words at, first, second, third
    ldr.w r3, [row, #\at]
    ldr.w r12, [row, #\at + 4]
    .ifnb \third
        ldr.w lr, [row, #\at + 8]
        eor.w \third, \third, lr
    .else
        ldrh.w row, [offsets, #2 * ((.Lj + 1) % BINARY_WORDS)]
        add.w row, row, table
    .endif
    eor.w \first, \first, r3
    eor.w \second, \second, r12
.endm

pqrig_function add_comb_rows
    vmov s0, r0
    ldm.w r0, {r4-r11}
    ldrh.w row, [offsets]
    add.w row, row, table
    .set .Lj, 0
    .rept BINARY_WORDS
        .set .Lstart, 4 * (BINARY_WORDS - .Lj)
        add_words .Lstart, r4, r5, r6
        add_words .Lstart+12, r7, r8, r9
        add_words .Lstart+24, r10, r11
        .set .Lj, .Lj + 1
    .endr
    vmov r0, s0
    stm.w r0, {r4-r11}
pqrig_end_function
