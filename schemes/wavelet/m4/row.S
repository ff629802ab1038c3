/* SPDX-License-Identifier: MIT */
/* void add_row(trits *sum, const trits *row, size_t words), and subtract_row
 *
 * The row is read in bursts, in the order of its addresses, as serial flash is fastest that way.
 * r4-r7 a word of the sum, r8-r11 one of the row: both halves of the high plane, then of the low.
 */
#include "trits.inc"

sum   .req r0
row   .req r1
words .req r2

.macro one_word operation
    ldm.w row!, {r8-r11}
    ldm.w sum, {r4-r7}
    \operation r4, r6, r8, r10
    \operation r5, r7, r9, r11
    stm.w sum!, {r4-r7}
.endm

pqrig_function add_row
    repeat words, one_word add_trits
pqrig_end_function

pqrig_function subtract_row
    repeat words, one_word subtract_trits
pqrig_end_function
