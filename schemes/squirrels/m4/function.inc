/* Each function has a section of its own, and may use r0 to r12 and lr. The code is all in 32-bit
 * instructions, which stall unless they are aligned: hence .w on those that have a short form. */
    .syntax unified
    .thumb

.macro begin name
    .section .text.\name, "ax", %progbits
    .global \name
    .type \name, %function
    .p2align 2
\name:
    push.w {r4-r11, lr}
.endm

.macro finish name
    pop.w {r4-r11, pc}
    .size \name, . - \name
.endm
