/* The call gate for the Cortex-M4 (AAPCS, with the FPU). */
#include "port.h"

/* r4 to r11, s16 to s31 and sp, in the order that firmware.py names them. */
#define SAVED_REGISTERS 24
#define SENTINEL        0x5afe5a00

    .syntax unified
    .thumb
    .text
    .balign 4

/* int pqrig_call(pqrig_operation *operation, struct pqrig_buffer *buffers, uint8_t *top,
 *                uint32_t *clobbered)
 *
 * Our stack pointer waits in memory, since no register can be trusted to survive. */
    .globl  pqrig_call
    .type   pqrig_call, %function
pqrig_call:
    .cfi_sections .debug_frame
    .cfi_startproc
    .cfi_undefined lr               /* a debugger's backtrace ends here */
    push    {r3-r11, lr}
    vpush   {s16-s31}
    mov     r4, sp
    cbnz    r2, 1f
    mov     r2, sp
1:  ldr     r3, =stack_pointers
    strd    r4, r2, [r3]
    mov     sp, r2
    adr     r3, sentinels
    ldm     r3!, {r4-r11}
    vldm    r3, {s16-s31}
    mov     r3, r0
    mov     r0, r1
    blx     r3
#ifdef PQRIG_TRACED
    bkpt    #PQRIG_INSPECT          /* the simulator looks for secrets in the registers */
#endif

    ldr     r3, =stack_pointers
    ldrd    r3, r2, [r3]
    mov     r1, sp
    mov     sp, r3
    vpush   {s16-s31}
    push    {r4-r11}
    subs    r1, r2                  /* r1 gathers the bits, from the highest down */
    it      ne
    movne   r1, #1
    adr     r3, sentinels
    movs    r2, #SAVED_REGISTERS - 1
2:  ldr     r4, [sp, r2, lsl #2]
    ldr     r5, [r3, r2, lsl #2]
    eors    r4, r5
    cmp     r4, #1                  /* carries if they differ */
    adcs    r1, r1
    subs    r2, #1
    bpl     2b

    add     sp, #4 * SAVED_REGISTERS
    vpop    {s16-s31}
    pop     {r3-r11, lr}
    str     r1, [r3]
    bx      lr
    .cfi_endproc
    .size   pqrig_call, . - pqrig_call

/* uintptr_t pqrig_clobber_scratch(uintptr_t result) */
    .globl  pqrig_clobber_scratch
    .type   pqrig_clobber_scratch, %function
pqrig_clobber_scratch:
    adr     r1, sentinels
    vldm    r1, {s0-s15}
    ldm     r1, {r1-r3, r12}
    bx      lr
    .size   pqrig_clobber_scratch, . - pqrig_clobber_scratch

    .balign 4
sentinels:
    .rept   SAVED_REGISTERS
    .word   SENTINEL + . - sentinels
    .endr

    .bss
    .balign 4
stack_pointers:                     /* ours, and the operation's */
    .space  8
