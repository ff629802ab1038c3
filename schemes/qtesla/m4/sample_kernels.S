/* SPDX-License-Identifier: MIT */
/* The inner loops of the two samplers that work on secrets. */
#include "macros.inc"

/* int unpack_candidates(int32_t *candidates, const uint32_t *words, unsigned count)
 *
 * r0 candidates, r1 words, r2 the end of candidates, r3-r6 four fields, r7-r9 the words they come
 * from, r12 the OR of every field plus one, whose bit Z_BITS is set only by a field of all ones.
 */
pqrig_function unpack_candidates
    add.w r2, r0, r2, lsl #2
    mov.w r12, #0
1:  ldm.w r1!, {r7-r9}
    lsr.w r4, r7, #24
    orr.w r4, r4, r8, lsl #8
    pkhbt r5, r9, r8
    ror.w r5, r5, #16
    ubfx r3, r7, #0, #Z_BITS
    ubfx r4, r4, #0, #Z_BITS
    ubfx r5, r5, #0, #Z_BITS
    ubfx r6, r9, #8, #Z_BITS
    .irp field, r3, r4, r5, r6
        add.w \field, \field, #1
        orr.w r12, r12, \field
        sub.w \field, \field, #B + 1
    .endr
    str.w r4, [r0, #4]
    str.w r5, [r0, #8]
    str.w r6, [r0, #12]
    str r3, [r0], #16
    cmp.w r0, r2
    bne.w 1b
    lsr.w r0, r12, #Z_BITS
pqrig_end_function

/* The Gaussian sampler holds the random limbs of BATCH samples in registers, so that each row of
 * the table is loaded once for all of them. */
#define BATCH     (8 / CDT_LIMBS)
#define ROW_BYTES (4 * CDT_LIMBS)
#define UNROLLED  11 /* rows; it divides CDT_ROWS - 1 in both sets */

row     .req r0
counts  .req r1     /* one field for each sample, turning past bit 0 */
zero    .req r12
scratch .req lr

next_out   .req s0
next_words .req s1
end_out    .req s2
end_rows   .req s3

/* reg = a limb of the random value, plus one. */
.macro load_limb reg, index
    ldr.w \reg, [row, #4 * (\index)]
    bic.w \reg, \reg, #1 << 31
    add.w \reg, \reg, #1
.endm

/* The comparison of ref/gauss.c adds each borrow to the next limb: below' = [u - T + below < 0].
 * With U = u + 1, that is a carry chain whose subtractions alternate in direction:
 *
 *     T - U - (1 - carry) >= 0   turns carry = not below into carry = below',
 *     U - T - (1 - carry) >= 0   turns carry = below into carry = not below'.
 *
 * The number of limbs is even, so the last carry says that the row counts. */
#if CDT_LIMBS == 2
/* r2, r3: a row. r4-r11: two limbs of each of four samples. */
.macro load_batch
    .set .Lindex, 0
    .irp reg, r4, r5, r6, r7, r8, r9, r10, r11
        load_limb \reg, .Lindex
        .set .Lindex, .Lindex + 1
    .endr
.endm

.macro compare u0, u1
    cmp.w r3, \u1
    sbcs.w scratch, \u0, r2
    adc.w counts, zero, counts, ror #32 / BATCH
.endm

.macro count_row
    ldm.w row!, {r2, r3}
    compare r4, r5
    compare r6, r7
    compare r8, r9
    compare r10, r11
.endm
#else
/* r2-r5: a row. r6-r8 and s4, r9-r11 and s5: the four limbs of two samples. */
.macro load_sample first, u0, u1, u2, u3
    load_limb \u0, \first
    load_limb \u1, (\first+1)
    load_limb \u2, (\first+2)
    load_limb scratch, (\first+3)
    vmov \u3, scratch
.endm

.macro load_batch
    load_sample 0, r6, r7, r8, s4
    load_sample 4, r9, r10, r11, s5
.endm

.macro compare u0, u1, u2, u3
    vmov scratch, \u3
    cmp.w r5, scratch
    sbcs.w scratch, \u2, r4
    sbcs.w scratch, r3, \u1
    sbcs.w scratch, \u0, r2
    adc.w counts, zero, counts, ror #32 / BATCH
.endm

.macro count_row
    ldm.w row!, {r2-r5}
    compare r6, r7, r8, s4
    compare r9, r10, r11, s5
.endm
#endif

/* void gauss_from_words(int8_t *f, const uint32_t *words, unsigned count)
 *
 * Registers as named above; `row` points at the words while a batch is loaded and signed.
 */
pqrig_function gauss_from_words
    vmov next_out, r0
    vmov next_words, r1
    add.w r2, r0, r2
    vmov end_out, r2
    address r2, gauss_cdt + ROW_BYTES * CDT_ROWS
    vmov end_rows, r2
    mov.w zero, #0
1:  vmov row, next_words
    mov.w counts, #0
    load_batch
    address row, gauss_cdt + ROW_BYTES
2:  .rept UNROLLED
        count_row
    .endr
    vmov scratch, end_rows
    cmp.w row, scratch
    bne.w 2b

    vmov row, next_words
    vmov r2, next_out
    vmov r3, end_out
    .rept BATCH
        ldr scratch, [row], #ROW_BYTES
        ror.w counts, counts, #32 / BATCH
        eor.w r4, counts, scratch, asr #31
        sub.w r4, r4, scratch, asr #31
        strb r4, [r2], #1
    .endr
    vmov next_words, row
    vmov next_out, r2
    cmp.w r2, r3
    bne.w 1b
pqrig_end_function
