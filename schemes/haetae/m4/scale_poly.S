/* SPDX-License-Identifier: MIT */
/* scale.h, with UMAAL taking the carries. */
#include "macros.inc"

y        .req r0
low      .req r1
signs    .req r2
fac0     .req r3     /* fac0-fac2: the factor */
fac1     .req r4
fac2     .req r5
r_low    .req r6
r_high   .req r7
col1     .req r8     /* col1-col4: columns of 32 bits */
col2     .req r9
col3     .req r10
col4     .req r8     /* once col1 is done */
bits     .req r11    /* the signs of eight coefficients */
limit    .req r12
negative .req lr     /* -1 or 0 */

/* The two roundings together are floor((r factor + 2^31 + 2^59 + 2^122) / 2^123). Since
 * r_high < 2^31 and fac2 < 2^24, the last UMLAL cannot overflow. */
.macro scale_one bit
    ldr.w r_high, [y]
    ldr r_low, [low], #4
    mov.w col1, #1 << 31
    mov.w col2, #0
    umlal col1, col2, r_low, fac0
    mov.w col1, #1 << (59 - 32)
    umaal col1, col2, r_low, fac1
    mov.w col3, #0
    umlal col1, col3, r_high, fac0
    umaal col2, col3, r_low, fac2
    umlal col2, col3, r_high, fac1
    mov.w col4, #1 << (122 - 96)
    umaal col3, col4, r_high, fac2
    lsl.w col4, col4, #128 - 123
    orr.w col4, col4, col3, lsr #123 - 96
    sbfx negative, bits, #\bit, #1
    eor.w col4, col4, negative
    sub.w col4, col4, negative
    str col4, [y], #4
.endm

/* void scale_poly(poly *y, const poly *low, const uint8_t signs[32], const fixed *factor)
 *
 * Registers as named above.
 */
pqrig_function scale_poly
    ldm.w fac0, {fac0, fac1, fac2}
    add.w limit, y, #POLY_BYTES
1:  ldrb bits, [signs], #1
    .irp bit, 0, 1, 2, 3, 4, 5, 6, 7
        scale_one \bit
    .endr
    cmp.w y, limit
    bne.w 1b
pqrig_end_function
