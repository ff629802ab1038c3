/* SPDX-License-Identifier: MIT */
/* The verifier's FFT, rounding as the portable code does. */
#include "macros.inc"

#define IMAGINARY (2 * N) /* bytes from a real part to its imaginary one */

x       .req r0     /* addresses of a pair */
y       .req r1
limit   .req r2     /* of x, in this block */
w_re    .req r3     /* a root */
w_im    .req r4
minus_im .req r5    /* -w_im */
x_re    .req r6
x_im    .req r7
y_re    .req r8
y_im    .req r9
lo      .req r10
hi      .req r11
span    .req r12    /* bytes from x to y */
root    .req lr     /* the address of the next block's root */

/* With S = 2^31 x + a y_re + b y_im, the results are S >> 32 and (2^32 x - S) >> 32. The second is
 * x less the first, and 1 less again unless S has a low word of zero. */
.macro forward_part part, a, b, offset
    lsl.w lo, \part, #31
    asr.w hi, \part, #1
    smlal lo, hi, \a, y_re
    smlal lo, hi, \b, y_im
    rsbs.w lo, lo, #0
    sbc.w \part, \part, hi
    .if \offset
        str.w hi, [x, #\offset]
        str.w \part, [y, #\offset]
    .else
        str hi, [x], #4
        str \part, [y], #4
    .endif
.endm

.macro forward_butterfly
    forward_part x_im, w_im, w_re, IMAGINARY
    forward_part x_re, w_re, minus_im, 0
.endm

.macro inverse_butterfly
    .irp part, re, im
        add.w lo, x_\part, y_\part
        sub.w y_\part, x_\part, y_\part
        asr.w x_\part, lo, #1
    .endr
    smull lo, hi, w_re, y_im
    smlal lo, hi, minus_im, y_re
    str.w x_im, [x, #IMAGINARY]
    str.w hi, [y, #IMAGINARY]
    smull lo, hi, w_re, y_re
    smlal lo, hi, w_im, y_im
    str x_re, [x], #4
    str hi, [y], #4
.endm

.macro one_pair butterfly
    ldr.w x_re, [x]
    ldr.w x_im, [x, #IMAGINARY]
    ldr.w y_re, [y]
    ldr.w y_im, [y, #IMAGINARY]
    \butterfly
.endm

/* A layer, `pairs` at a time. s0 is the array, and s1 the end of its real parts. */
.macro layer butterfly, pairs
    vmov y, s0
1:  ldr.w w_im, [root, #IMAGINARY]
    ldr w_re, [root], #4
    mov.w x, y
    add.w y, y, span
    .if \pairs > 1
        mov.w limit, y
    .endif
    rsb.w minus_im, w_im, #0
2:  .rept \pairs
        one_pair \butterfly
    .endr
    .if \pairs > 1
        cmp.w x, limit
        bne.w 2b
    .endif
    vmov lo, s1
    cmp.w y, lo
    bne.w 1b
.endm

.macro begin first_span, first_root
    add.w lo, r0, #IMAGINARY
    vmov s0, s1, r0, lo
    mov.w span, #\first_span
    fetch root, (fft32_roots+4*(\first_root))
.endm

/* void fft32(int32_t z[N])
 *
 * Registers as named above. The layers' roots follow each other in the table.
 */
pqrig_function fft32
    begin N, 1
3:  layer forward_butterfly, 2
    lsr.w span, span, #1
    cmp.w span, #4
    bne.w 3b
    layer forward_butterfly, 1
pqrig_end_function

/* void inverse_fft32(int32_t z[N])
 *
 * Registers as named above. A layer of B blocks ends at root 2B, and the next starts at B / 2.
 */
pqrig_function inverse_fft32
    begin 4, N/4
    layer inverse_butterfly, 1
3:  lsl.w span, span, #1
    fetch lo, fft32_roots
    sub.w root, root, lo
    add.w root, lo, root, lsr #2
    layer inverse_butterfly, 2
    cmp.w span, #N
    bne.w 3b
pqrig_end_function
