/* SPDX-License-Identifier: MIT */
/* uint32_t fixed_divide(fixed *a, const fixed *b, size_t count)
 *
 * Restoring division, as in the portable code. The dividend leaves `bits` at the top as the
 * quotient enters at the bottom, through the carry flag. Registers as named below.
 */
#include "macros.inc"

a       .req r0
next_b  .req r1
count   .req r2
steps   .req r3
bits_lo .req r4
bits_hi .req r5
by_lo   .req r6     /* the divisor's size */
by_hi   .req r7
rest_lo .req r8
rest_hi .req r9
t       .req r10
sign    .req r11
zeros   .req r12    /* bit 31: some divisor was zero */

.macro negate_if x, mask
    eor.w \x\()_lo, \x\()_lo, \mask
    eor.w \x\()_hi, \x\()_hi, \mask
    subs.w \x\()_lo, \x\()_lo, \mask
    sbc.w \x\()_hi, \x\()_hi, \mask
.endm

/* The carry brings in the dividend's next bit, if `feeds`, and is left as the quotient's. A product
 * with the borrow adds the divisor back, and spares the flags. */
.macro step feeds
    adcs.w bits_lo, bits_lo, bits_lo
    adcs.w bits_hi, bits_hi, bits_hi
    .if \feeds
        adcs.w rest_lo, rest_lo, rest_lo
    .else
        adds.w rest_lo, rest_lo, rest_lo
    .endif
    adc.w rest_hi, rest_hi, rest_hi
    subs.w rest_lo, rest_lo, by_lo
    sbcs.w rest_hi, rest_hi, by_hi
    lsr.w t, rest_hi, #31
    umlal rest_lo, rest_hi, by_lo, t
    mla rest_hi, by_hi, t, rest_hi
.endm

/* TEQ leaves the carry alone. */
.macro run total, feeds
    mov.w steps, #\total
2:  .rept 8
        step \feeds
    .endr
    sub.w steps, steps, #8
    teq steps, #0
    bne.w 2b
.endm

pqrig_function fixed_divide
    mov.w zeros, #0
1:  ldm.w a, {bits_lo, bits_hi}
    ldm.w next_b!, {by_lo, by_hi}
    asr.w sign, bits_hi, #31
    negate_if bits, sign
    asr.w t, by_hi, #31
    negate_if by, t
    eor.w sign, sign, t
    subs.w t, by_lo, #1
    sbc t, by_hi, #0
    orr.w zeros, zeros, t
    mov.w rest_lo, #0
    mov.w rest_hi, #0
    run 64, 1
    run 32, 0
    step 0 /* takes in the last bit, and finds the one that rounds */
    adcs.w bits_lo, bits_lo, #0
    adc bits_hi, bits_hi, #0
    negate_if bits, sign
    stm.w a!, {bits_lo, bits_hi}
    subs.w count, count, #1
    bne.w 1b
    lsr.w r0, zeros, #31
pqrig_end_function
