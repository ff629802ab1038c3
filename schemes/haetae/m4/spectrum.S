/* SPDX-License-Identifier: MIT */
/* The key test's FFT, in four passes of two layers, with every rounding of the reference.
 *
 * Values are held times 4 and roots times 2^14, so that SMMULR's rounded top word is the scheme's
 * round(w x / 2^16). Values stay below 2^28.
 */
#include "macros.inc"

x     .req r0     /* the next of 256 complex values on the stack */
roots .req r1     /* the next group of fft_groups */
re0   .req r2     /* four complex values */
im0   .req r3
re1   .req r4
im1   .req r5
re2   .req r6
im2   .req r7
re3   .req r8
im3   .req r9
w_re  .req r10
w_im  .req r11
t_re  .req r12
t_im  .req lr
/* s0 and s1 end the inner and the outer loop; d1-d3 hold a group that serves many columns. */
energies    .req s8
next_energy .req s9
next_poly   .req s10
last_poly   .req s11

#define VALUE_BYTES 8
#define SCALE_BITS  2
#define ONE_BITS    (16 + SCALE_BITS)
#define ROOT_HALF   46341 /* round(2^16 / sqrt(2)) */

.macro load_four stride
    .irp i, 0, 1, 2, 3
        ldr.w re\i, [x, #VALUE_BYTES * \stride * \i]
        ldr.w im\i, [x, #VALUE_BYTES * \stride * \i + 4]
    .endr
.endm

.macro store_four stride
    .irp i, 1, 2, 3
        str.w re\i, [x, #VALUE_BYTES * \stride * \i]
        str.w im\i, [x, #VALUE_BYTES * \stride * \i + 4]
    .endr
    str.w im0, [x, #4]
    str re0, [x], #VALUE_BYTES
.endm

.macro from_fpu node
    vmov w_re, w_im, d\node
.endm

.macro from_table node
    ldrd w_re, w_im, [roots], #VALUE_BYTES
.endm

/* SMMLSR would round the negated product, whose ties go the other way. */
.macro butterfly u, v
    smmulr t_re, w_re, re\v
    smmulr t_im, w_im, im\v
    sub.w t_re, t_re, t_im
    smmulr t_im, w_re, im\v
    smmlar t_im, w_im, re\v, t_im
    sub.w re\v, re\u, t_re, lsl #SCALE_BITS
    sub.w im\v, im\u, t_im, lsl #SCALE_BITS
    add.w re\u, re\u, t_re, lsl #SCALE_BITS
    add.w im\u, im\u, t_im, lsl #SCALE_BITS
.endm

.macro two_layers fetch
    \fetch 1
    butterfly 0, 2
    butterfly 1, 3
    \fetch 2
    butterfly 0, 1
    \fetch 3
    butterfly 2, 3
.endm

/* The roots of the first two layers are -i and (+-1 - i) / sqrt(2), and on integers they need no
 * rounding. Values 3 and 2 are the conjugates of 0 and 1. Here `roots` walks the polynomial. */
.macro first_pass
    vmov roots, next_poly
    set_limit next_poly, roots, N, t_re
    ldr.w w_re, =ROOT_HALF << SCALE_BITS
    add.w w_im, roots, #N / 4
    mov.w x, sp
1:  ldrsb.w re1, [roots, #N / 4]
    ldrsb.w im2, [roots, #N / 2]
    ldrsb.w re3, [roots, #3 * N / 4]
    ldrsb re2, [roots], #1
    sub.w t_re, re1, re3
    add.w t_im, re1, re3
    mul t_re, t_re, w_re
    mul t_im, t_im, w_re
    add.w re0, t_re, re2, lsl #ONE_BITS
    rsb.w re1, t_re, re2, lsl #ONE_BITS
    add.w im3, t_im, im2, lsl #ONE_BITS
    sub.w im1, t_im, im2, lsl #ONE_BITS
    mov.w re3, re0
    mov.w re2, re1
    rsb.w im0, im3, #0
    rsb.w im2, im1, #0
    store_four 64
    cmp.w roots, w_im
    bne.w 1b
.endm

.macro middle_pass stride
    mov.w x, sp
1:  vldm roots!, {d1-d3}
    set_limit s0, x, VALUE_BYTES * \stride, t_re
2:  load_four \stride
    two_layers from_fpu
    store_four \stride
    loop_until s0, x, t_re, 2b
    add.w x, x, #VALUE_BYTES * 3 * \stride
    loop_until s1, x, t_re, 1b
.endm

/* sum = addend + round(value^2 / 2^16), modulo 2^32. The carry is the last bit shifted out. */
.macro add_square sum, addend, value
    smull t_re, t_im, \value, \value
    add.w \sum, \addend, t_im, lsl #32 - (16 + 2 * SCALE_BITS)
    lsrs.w t_re, t_re, #16 + 2 * SCALE_BITS
    adc.w \sum, \sum, t_re
.endm

/* Its values go straight into the energies. */
.macro last_pass
    mov.w x, sp
    vmov next_energy, energies
1:  ldm x!, {re0, im0, re1, im1, re2, im2, re3, im3}
    two_layers from_table
    vmov w_re, next_energy
    set_limit next_energy, w_re, 4 * 4, t_re
    .irp i, 0, 1, 2, 3
        ldr.w w_im, [w_re, #4 * \i]
        .if \i > 0
            str.w re0, [w_re, #4 * (\i - 1)] /* free, after a load */
        .endif
        add_square re0, w_im, re\i
        add_square re0, re0, im\i
    .endr
    str.w re0, [w_re, #4 * 3]
    loop_until s1, x, t_re, 1b
.endm

/* void key_spectrum(uint32_t energy[N], const short_poly s[SECRET_POLYS])
 *
 * Registers as named above.
 */
pqrig_function key_spectrum
    vmov energies, r0
    vmov next_poly, r1
    set_limit last_poly, r1, SECRET_POLYS * N, t_re
    add.w r1, r0, #4 * N
    mov.w t_re, #0
1:  strd t_re, t_re, [r0], #8
    cmp.w r0, r1
    bne.w 1b

    mov.w t_re, sp
    vmov s1, t_re
    sub.w sp, sp, #VALUE_BYTES * N
.Lnext_poly:
    first_pass
    ldr.w roots, =fft_groups
    middle_pass 16
    middle_pass 4
    last_pass
    vmov t_im, next_poly
    loop_until last_poly, t_im, t_re, .Lnext_poly
    add.w sp, sp, #VALUE_BYTES * N
pqrig_end_function
