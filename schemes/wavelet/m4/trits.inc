/* Arithmetic on 32 trits, as in trits.h, and what every assembly file here starts from. */
    .syntax unified
    .thumb

/* Brackets a routine that may use r0 to r12 and lr. */
.macro routine name
    .pushsection .text.\name, "ax", %progbits
    .balign 4
    .global \name
    .thumb_func
\name:
    push.w {r4-r11, lr}
    .macro end_routine
        pop.w {r4-r11, pc}
        .size \name, . - \name
        .popsection
        .purgem end_routine
    .endm
.endm

/* Runs a macro `count` >= 1 times, two to a turn of the loop. It is to be of 32-bit instructions,
 * which stall unless they are aligned: hence the .w on any that has a short form. */
.macro repeat count, step:vararg
    lsrs.w \count, \count, #1
    bcc.w 1f
    add.w \count, \count, #1
    b.w 2f
1:  \step
2:  \step
    subs.n \count, #1
    bne.n 1b
.endm

/* a += b, a -= b and b *= a. The first two overwrite b. */
.macro add_trits a_hi, a_lo, b_hi, b_lo
    eor.w \b_hi, \b_hi, \a_lo
    eor.w \a_lo, \a_lo, \b_lo
    eor.w \b_lo, \b_lo, \a_hi
    eor.w \a_hi, \a_hi, \b_hi
    orr.w \a_lo, \a_lo, \a_hi
    and.w \a_hi, \b_hi, \b_lo
.endm

.macro subtract_trits a_hi, a_lo, b_hi, b_lo
    eor.w \a_lo, \a_lo, \b_lo
    eor.w \b_lo, \b_lo, \a_hi
    eor.w \a_hi, \a_hi, \b_hi
    eor.w \b_hi, \b_hi, \a_lo
    orr.w \a_lo, \a_lo, \a_hi
    and.w \a_hi, \b_hi, \b_lo
.endm

.macro multiply_trits a_hi, a_lo, b_hi, b_lo
    and.w \b_lo, \b_lo, \a_lo
    eor.w \b_hi, \b_hi, \a_hi
    and.w \b_hi, \b_hi, \b_lo
.endm
