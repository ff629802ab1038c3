/* SPDX-License-Identifier: MIT */
/* The product of a short polynomial and a challenge, sixteen coefficients at a time.
 *
 * As x^N = -1, each x^e g is a window of N bytes in the row -g, g, -g. The product is the sum of H
 * windows, and one word of a window takes two SXTAB16: its even and its odd bytes, into 16-bit
 * sums. A word at an odd address takes three cycles to load, so a second row, one byte further on,
 * serves the windows that start at odd places. The addresses depend on the challenge alone.
 */
#include "macros.inc"

/* The frame: the offset of each window from the first row, then the two rows. */
#define ROWS      (4 * H)
#define ROW_BYTES (3 * N)

/* Writes the row -u, u, -u at r4, from the N bytes u at r2, and leaves r4 after its first third.
 * Needs lr = 0; overwrites r2, r5-r12. */
.macro write_row
    add.w r5, r4, #N
    mov.w r12, r5
1:  ldr.w r7, [r2, #4]
    ldr.w r8, [r2, #8]
    ldr.w r9, [r2, #12]
    ldr r6, [r2], #16
    .set .Lat, 0
    .irp word, r6, r7, r8, r9
        str.w \word, [r5, #.Lat]
        ssub8 \word, lr, \word
        str.w \word, [r4, #.Lat]
        str.w \word, [r5, #N + .Lat]
        .set .Lat, .Lat + 4
    .endr
    add.w r4, r4, #16
    add.w r5, r5, #16
    cmp.w r4, r12
    bne.w 1b
.endm

word0  .req r0      /* word0-word3: sixteen bytes of a window, or four coefficients of f */
word1  .req r1
word2  .req r2
word3  .req r3
even0  .req r4      /* evenN, oddN: the sums of bytes 0 and 2, and of bytes 1 and 3, of wordN */
odd0   .req r5
even1  .req r6
odd1   .req r7
even2  .req r8
odd2   .req r9
even3  .req r10
odd3   .req r11
window .req r12
column .req lr      /* the first row, plus the number of coefficients done */

next_f .req s0
end_f  .req s1

/* Adds sixteen bytes of window number `term`, and points at those of the next. */
.macro add_window term
    .irp i, 0, 1, 2, 3
        ldr.w word\i, [window, #4 * \i]
    .endr
    .if \term < H - 1
        ldr.w window, [sp, #4 * (\term + 1)]
        add.w window, window, column
    .endif
    .irp i, 0, 1, 2, 3
        .if \term == 0
            sxtb16 even\i, word\i
            sxtb16 odd\i, word\i, ror #8
        .else
            sxtab16 even\i, even\i, word\i
            sxtab16 odd\i, odd\i, word\i, ror #8
        .endif
    .endr
.endm

/* Adds the sums of word i to four coefficients of f, at `window`. */
.macro add_to_f i
    .irp j, 0, 1, 2, 3
        ldr.w word\j, [window, #16 * \i + 4 * \j]
    .endr
    sxtah word0, word0, even\i
    sxtah word1, word1, odd\i
    sxtah word2, word2, even\i, ror #16
    sxtah word3, word3, odd\i, ror #16
    .irp j, 0, 1, 2, 3
        str.w word\j, [window, #16 * \i + 4 * \j]
    .endr
.endm

/* void poly_add_short_product(poly *f, int sign, const int8_t g[N], const challenge *c)
 *
 * Registers as named above, once the frame is filled.
 */
pqrig_function poly_add_short_product
    sub.w sp, sp, #2 * ROW_BYTES
    sub.w sp, sp, #ROWS
    vmov next_f, r0
    add.w r0, r0, #4 * N
    vmov end_f, r0

    /* The window of x^e g starts at N - e modulo 2N, and that of its negative at -e. */
    mov.w r4, #N
    and.w r1, r4, r1, asr #31
    sub.w r1, r4, r1
    movw r4, #ROW_BYTES - 1
    mov.w r5, #H - 1
1:  ldrh.w r6, [r3, r5, lsl #1]
    sub.w r6, r1, r6
    and.w r7, r6, #1
    ubfx r6, r6, #0, #LOG_N + 1
    mla r6, r7, r4, r6
    str.w r6, [sp, r5, lsl #2]
    subs.w r5, r5, #1
    bpl.w 1b

    mov.w lr, #0
    add.w r4, sp, #ROWS
    write_row
    add.w r2, r4, #1
    add.w r4, r4, #2 * N
    write_row

    add.w column, sp, #ROWS
2:  ldr.w window, [sp]
    add.w window, window, column
    .set .Lterm, 0
    .rept H
        add_window .Lterm
        .set .Lterm, .Lterm + 1
    .endr
    vmov window, next_f
    add.w column, column, #16
    .irp i, 0, 1, 2, 3
        add_to_f \i
    .endr
    add.w window, window, #64
    vmov next_f, window
    vmov word0, end_f
    cmp.w window, word0
    bne.w 2b

    add.w sp, sp, #ROWS
    add.w sp, sp, #2 * ROW_BYTES
pqrig_end_function
