/* SPDX-License-Identifier: MIT */
/* The passes that follow the inverse NTT. */
#include "fraction.inc"

#define QUARTER_INVERSE (Q - (Q - 1) / (N / 4)) /* 4 / N modulo Q */

out     .req r0
in      .req r1
limit   .req r2     /* of `out` */
q       .req r3
x0      .req r4     /* x0-x7: eight coefficients, or sixteen in halves */
x1      .req r5
x2      .req r6
x3      .req r7
x4      .req r8
x5      .req r9
x6      .req r10
x7      .req r11
scale   .req r12
leading .req lr

.macro scale_eight
    ldm.w in!, {x0-x7}
    .irp i, 0, 1, 2, 3, 4, 5, 6, 7
        times x\i, scale
    .endr
.endm

/* void ntt_to_bytes(int8_t out[N], const int32_t a[N])
 *
 * Registers as named above.
 */
pqrig_function ntt_to_bytes
    movw q, #Q
    fetch scale, FRACTION(QUARTER_INVERSE)
    add.w limit, out, #N
1:  scale_eight
    .irp i, 7, 6, 5, 4, 3, 2, 1
        strb.w x\i, [out, #\i]
    .endr
    strb x0, [out], #8
    cmp.w out, limit
    bne.w 1b
pqrig_end_function

/* int32_t normalise_w(int16_t w[N], const int32_t residues[N])
 *
 * One product undoes the 2^-32 of ntt_multiply and the N / 4 of inverse_ntt, and centres. The test
 * for symmetry rides along: once `leading` is not zero, 2^14 times it outweighs any coefficient, so
 * its sign stays. Registers as named above.
 */
pqrig_function normalise_w
    movw q, #Q
    fetch scale, FRACTION(QUARTER_INVERSE * ((1 << 32) % Q) % Q)
    add.w limit, out, #2 * N
    mov.w leading, #0
1:  scale_eight
    .irp i, 0, 1, 2, 3, 4, 5, 6, 7
        add.w leading, x\i, leading, lsl #14
        ssat leading, #15, leading
    .endr
    pkhbt x0, x0, x1, lsl #16
    pkhbt x1, x2, x3, lsl #16
    pkhbt x2, x4, x5, lsl #16
    pkhbt x3, x6, x7, lsl #16
    stm.w out!, {x0-x3}
    cmp.w out, limit
    bne.w 1b
    mov.w r0, leading
pqrig_end_function

/* void break_symmetry(int16_t w[N], int32_t leading)
 *
 * Registers as named above; `leading` becomes a mask. w is aligned to 4 bytes.
 */
pqrig_function break_symmetry
    asr.w leading, r1, #31
    add.w limit, out, #2 * N
1:  ldm.w out, {x0-x7}
    .irp i, 0, 1, 2, 3, 4, 5, 6, 7
        eor.w x\i, x\i, leading
        ssub16 x\i, x\i, leading
    .endr
    stm.w out!, {x0-x7}
    cmp.w out, limit
    bne.w 1b
pqrig_end_function
