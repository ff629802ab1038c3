/* SPDX-License-Identifier: MIT */
/* The Gaussian candidates of candidates.h. */
#include "macros.inc"

#include "exp.inc"
#include "table_scan.inc"

#define CANDIDATE_BYTES 17
#define CANDIDATES      8
#define BATCH           256 /* HAETAE_BATCH */

out      .req r0
bytes    .req r1
accepted .req r2     /* filled from the top */
next_x   .req r3
y0       .req p_lo   /* y0-y2: Y */
y1       .req p_hi
y2       .req e_lo
x        .req e_hi
t3       .req r11
nonzero  .req r12    /* the two words of the magnitude, ORed */
limit    .req lr

/* round(Y / 2^16) */
.macro store_magnitude
    adds.w t0, y0, #1 << 15
    adcs.w t1, y1, #0
    adc.w t2, y2, #0
    lsr.w t0, t0, #16
    orr.w t0, t0, t1, lsl #16
    lsr.w t1, t1, #16
    orr.w t1, t1, t2, lsl #16
    orr.w nonzero, t0, t1
    str.w t1, [out, #4]
    str t0, [out], #8
.endm

/* floor(Y^2 / 2^76), which also stays in t0-t2. Y has 79 bits, so y2 can be doubled. */
.macro store_square
    umull t0, t2, y0, y0
    umull t0, t1, y0, y1
    umaal t2, t0, y0, y1         /* word 1 is done; t0 and t1 both carry into word 2 */
    umaal t0, t1, y1, y1
    lsl.w t3, y2, #1
    mov.w t2, #0
    umlal t0, t2, y0, t3
    umaal t1, t2, y1, t3
    mla t2, y2, y2, t2           /* t0-t2 are words 2 to 4 */
    lsr.w t0, t0, #76 - 64
    orr.w t0, t0, t1, lsl #96 - 76
    lsr.w t1, t1, #76 - 64
    orr.w t1, t1, t2, lsl #96 - 76
    lsr.w t2, t2, #76 - 64
    str.w t1, [out, #4]
    str.w t2, [out, #8]
    str t0, [out], #12
.endm

/* e = round((square - 2^68 x^2) / 2^29), as exp_minus wants it. */
.macro find_exponent
    mul x, x, x
    sub.w t2, t2, x, lsl #68 - 64
    adds.w t0, t0, #1 << 28
    adcs.w t1, t1, #0
    adc.w t2, t2, #0
    and.w t0, t0, #-1 << 29
    lsl.w e_lo, t1, #32 - (29 - EXP_FIRST_SCALE)
    orr.w e_lo, e_lo, t0, lsr #29 - EXP_FIRST_SCALE
    lsl.w e_hi, t2, #32 - (29 - EXP_FIRST_SCALE)
    orr.w e_hi, e_hi, t1, lsr #29 - EXP_FIRST_SCALE
.endm

/* Accepts if v, less its low bit, is below p; and if that bit or the magnitude is not zero. */
.macro judge
    ldr.w t0, [bytes, #2]
    ldrh.w t1, [bytes, #6]
    add.w bytes, bytes, #CANDIDATE_BYTES
    and.w t2, t0, #1
    orr.w nonzero, nonzero, t2
    bic.w t0, t0, #1
    cmp.w t0, p_lo
    sbc.w t1, t1, p_hi             /* negative if below */
    rsb.w t2, nonzero, #0
    orr.w t2, t2, nonzero        /* negative if not zero */
    and.w t1, t1, t2
    lsls.w t1, t1, #1
    rrx accepted, accepted
.endm

/* uint32_t try_candidates(candidate out[8], const uint8_t bytes[8 * 17])
 *
 * First the registers of table_scan.inc; then those named above and in exp.inc, with the eight x on
 * the stack.
 */
pqrig_function try_candidates
    vmov s0, out
    .irp i, 0, 1, 2, 3
        ldrh.w g\i, [bytes, #CANDIDATE_BYTES * 2 * \i]
        ldrh.w x\i, [bytes, #CANDIDATE_BYTES * (2 * \i + 1)]
    .endr
    .irp i, 0, 1, 2, 3
        pkhbt g\i, g\i, x\i, lsl #16
    .endr
    scan_table
    push.w {x0, x1, x2, x3}

    vmov out, s0
    load_exp_constants
    mov.w accepted, #0
    mov.w next_x, sp
    add.w limit, sp, #2 * CANDIDATES
1:  ldrh x, [next_x], #2
    ldr.w y0, [bytes, #8]
    ldr.w y1, [bytes, #12]
    ldrb.w y2, [bytes, #16]
    orr.w y2, y2, x, lsl #8
    store_magnitude
    store_square
    find_exponent
    exp_minus
    judge
    cmp.w next_x, limit
    bne.w 1b
    add.w sp, sp, #2 * CANDIDATES
    lsr.w r0, accepted, #32 - CANDIDATES
pqrig_end_function

/* int haetae_table_sampler(uint16_t x[256], const uint16_t g[256])
 *
 *   r1  the next g     s0  the next x     s1  the end of g     the rest as in table_scan.inc
 */
pqrig_function haetae_table_sampler
    vmov s0, r0
    set_limit s1, r1, 2 * BATCH, r0
1:  .irp i, 0, 1, 2, 3
        ldr.w g\i, [r1, #4 * \i]
    .endr
    add.w r1, r1, #16
    scan_table
    vmov r0, s0
    .irp i, 0, 1, 2, 3
        str.w x\i, [r0, #4 * \i]
    .endr
    set_limit s0, r0, 16, r0
    loop_until s1, r1, r0, 1b
    mov.w r0, #0
pqrig_end_function

/* int haetae_exp(uint64_t p[256], const uint64_t e[256])
 *
 *   r0  the next p     r1  the next e     lr  the end of e     the rest as in exp.inc
 */
pqrig_function haetae_exp
    load_exp_constants
    add.w limit, r1, #8 * BATCH
1:  ldrd t0, t1, [r1], #8
    ubfx t1, t1, #0, #EXPONENT_BITS - 32
    lsl.w e_lo, t0, #EXP_FIRST_SCALE
    lsl.w e_hi, t1, #EXP_FIRST_SCALE
    orr.w e_hi, e_hi, t0, lsr #32 - EXP_FIRST_SCALE
    exp_minus
    strd p_lo, p_hi, [r0], #8
    cmp.w r1, limit
    bne.w 1b
    mov.w r0, #0
pqrig_end_function
