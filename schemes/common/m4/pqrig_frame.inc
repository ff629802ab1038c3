/* SPDX-License-Identifier: MIT */
/* The frame of a function in Cortex-M4 assembly.
 *
 *     pqrig_function name            may use r0 to r12, lr and s0 to s15
 *     pqrig_function name, r4-r7     saves fewer, and so may use only these among r4 to r11
 *     pqrig_end_function
 *
 * Each function has a section of its own, which the linker drops if nothing calls it. Its body
 * starts on a word boundary. A run of 32-bit instructions stalls unless it is aligned, so bodies
 * keep that alignment with a .w on any instruction that has a short form. */
#ifndef PQRIG_FRAME_INC
#define PQRIG_FRAME_INC

    .syntax unified
    .thumb

/* The symbol and its section alone, for a function that makes its own prologue. */
.macro pqrig_symbol name
    .pushsection .text.\name, "ax", %progbits
    .global \name
    .type \name, %function
    .balign 4
\name:
    .macro pqrig_end_symbol
        .ltorg
        .size \name, . - \name
        .popsection
        .purgem pqrig_end_symbol
    .endm
.endm

.macro pqrig_function name, saved=r4-r11
    pqrig_symbol \name
    push.w {\saved, lr}
    /* It returns, or else ends in a tail call of `next`. */
    .macro pqrig_end_function next
        .ifb \next
            pop.w {\saved, pc}
        .else
            pop.w {\saved, lr}
            b.w \next
        .endif
        pqrig_end_symbol
        .purgem pqrig_end_function
    .endm
.endm

#endif
