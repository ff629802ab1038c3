/* SPDX-License-Identifier: MIT */
/* The functions of encode.h. Each loop takes 32 fields, which fill `bits` words, so the assembler
 * knows where every field lies. Bytes may have any alignment.
 *
 * They also work in place: an encoder may write over the start of its polynomial, and a decoder may
 * read from the end of its own. */
#include "params.h"
#include "pqrig_frame.inc"

to      .req r0
from    .req r1
left    .req r2     /* coefficients */
word    .req r3     /* encoding: the word being filled; r4-r11 hold eight coefficients */
even    .req r3     /* decoding: the last two words loaded, by the parity of their place */
odd     .req r12
x       .req r4

/* Adds the field in `reg` at bit .Lbit of the word, and stores the word once it is full. */
.macro put reg, bits
    .if .Lbit == 0
        mov.w word, \reg
    .else
        orr.w word, word, \reg, lsl #.Lbit
    .endif
    .set .Lbit, .Lbit + \bits
    .if .Lbit >= 32
        str word, [to], #4
        .set .Lbit, .Lbit - 32
        .if .Lbit > 0
            lsr.w word, \reg, #\bits - .Lbit
        .endif
    .endif
.endm

/* void name(uint8_t *out, const poly *w): SimpleBitPack, or with b BitPack, which writes b - w. */
.macro encoder name, bits, b=0
pqrig_function \name
    mov.w left, #N
    .set .Lbit, 0
1:  .rept 4
        ldmia.w from!, {r4-r11}
        .irp reg, r4, r5, r6, r7, r8, r9, r10, r11
            .if \b
                rsb.w \reg, \reg, #\b
            .endif
            put \reg, \bits
        .endr
    .endr
    subs.w left, left, #32
    bne.w 1b
pqrig_end_function
.endm

/* x = the field at bit .Lbit, which starts in the word `this`. */
.macro get bits, this, next
    .if .Lbit % 32 + \bits <= 32
        ubfx x, \this, #.Lbit % 32, #\bits
    .else
        lsr.w x, \this, #.Lbit % 32
        bfi x, \next, #32 - .Lbit % 32, #.Lbit % 32 + \bits - 32
    .endif
.endm

/* Loads the word in which the field at .Lbit ends, if that is a new one. */
.macro look_ahead bits
    .if (.Lbit + \bits - 1) / 32 == .Lloaded && .Lloaded < \bits
        .if .Lloaded % 2
            ldr.w odd, [from, #4 * .Lloaded]
        .else
            ldr.w even, [from, #4 * .Lloaded]
        .endif
        .set .Lloaded, .Lloaded + 1
    .endif
.endm

/* void name(int32_t *w, const uint8_t *in, unsigned count): BitUnpack, which gives b - field, or
 * without b, the field times 2^D. If `count` is given here, it is no argument. */
.macro decoder name, bits, b=0, count=N
pqrig_function \name, r4
    .if \count
        mov.w left, #\count
    .endif
    .set .Lbit, 0
    .set .Lloaded, 0
1:  look_ahead \bits
    .rept 32
        .if .Lbit / 32 % 2
            get \bits, odd, even
        .else
            get \bits, even, odd
        .endif
        .if \b
            rsb.w x, x, #\b
        .else
            lsl.w x, x, #D
        .endif
        .set .Lbit, .Lbit + \bits
        look_ahead \bits /* a store that follows a load is free */
        str x, [to], #4
    .endr
    add.w from, from, #4 * \bits
    subs.w left, left, #32
    bne.w 1b
pqrig_end_function
.endm

encoder encode_t1, T1_BITS
encoder encode_t0, T0_BITS, (1<<(D-1))
encoder encode_s, S_BITS, ETA
encoder encode_z, Z_BITS, (1<<(Z_BITS-1))
encoder encode_w1, W1_BITS

decoder decode_scaled_t1, T1_BITS
decoder decode_t0, T0_BITS, (1<<(D-1))
decoder decode_s, S_BITS, ETA
decoder decode_z, Z_BITS, (1<<(Z_BITS-1))
decoder decode_z_run, Z_BITS, (1<<(Z_BITS-1)), 0
