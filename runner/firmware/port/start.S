/* The vector table, the way from reset to the request loop, and the ways out of it. */
#include "agent.h"
#include "port.h"

#define CPACR           0xe000ed88
#define FPU_FULL_ACCESS (0xf << 20)

    .syntax unified
    .thumb

.macro function name, binding=globl
    .\binding \name
    .type   \name, %function
\name:
.endm

/* It lies between stack_top and the buffers. */
.macro enter_harness_stack port
    ldr     \port, [\port]
    add     \port, #PQRIG_HARNESS_STACK_BYTES
    mov     sp, \port
.endm

    .section .pqrig_vectors, "a"
    .word   pqrig_ram_end
    .word   pqrig_reset
    .rept   14                      /* the core's exceptions; no interrupt is ever enabled */
    .word   pqrig_exception
    .endr

    .text
    .balign 4

/* The FPU comes first, since compiled code may keep any value in its registers. */
function pqrig_reset
    ldr     r0, =CPACR
    ldr     r1, [r0]
    orr     r1, #FPU_FULL_ACCESS
    str     r1, [r0]
    dsb
    isb
    bl      pqrig_boot
pqrig_ready:
    bkpt    #PQRIG_READY
    ldr     r0, =pqrig_port
    enter_harness_stack r0
    bl      pqrig_answer
    b       pqrig_ready
    .size   pqrig_reset, . - pqrig_reset

/* On a board, the host sends the core here from that breakpoint. It waits without a stack, since
 * the host may write anywhere in RAM. */
function pqrig_agent
    ldr     r0, =pqrig_port
1:  ldr     r1, [r0, #PQRIG_STATE_OFFSET]
    cmp     r1, #PQRIG_POSTED
    bne     1b
    enter_harness_stack r0
    bl      pqrig_prepare_request
    cmp     r0, #0
    beq     pqrig_agent
    bl      pqrig_answer
    bl      pqrig_finish_request
    b       pqrig_agent
    .size   pqrig_agent, . - pqrig_agent

/* These leave every register as it is, so that the host sees the arguments and the caller. */
.macro trap name, number
function \name, weak
1:  bkpt    #\number
    b       1b
    .size   \name, . - \name
.endm

    trap    pqrig_exception, PQRIG_EXCEPTION
    trap    abort, PQRIG_ABORT
    trap    __assert_func, PQRIG_ASSERT
    trap    exit, PQRIG_EXIT
    trap    _Exit, PQRIG_EXIT
    trap    _exit, PQRIG_EXIT
