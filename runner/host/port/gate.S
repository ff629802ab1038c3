/* The call gate for x86-64 (System V). */

/* Applies \step to each callee-saved register and its bit, in the order that session.py names. */
.macro for_each_saved step
    \step %rbx, 0
    \step %rbp, 1
    \step %r12, 2
    \step %r13, 3
    \step %r14, 4
    \step %r15, 5
.endm

/* Sentinels use all 64 bits, so that saving half a register shows. */
#define SENTINEL 0x5a17e1c0de5afe00

.macro plant register, bit
    push    \register
    movabs  $SENTINEL + \bit, \register
.endm

.macro inspect register, bit
    movabs  $SENTINEL + \bit, %rdx
    cmp     %rdx, \register
    je      1f
    or      $1 << \bit, %esi
1:  mov     8 * (5 - \bit)(%rsp), \register
.endm

    .text

/* int pqrig_call(pqrig_operation *operation, struct pqrig_buffer *buffers, uint8_t *top,
 *                uint32_t *clobbered)
 *
 * Our stack pointer waits in memory, since no register can be trusted to survive. */
    .globl  pqrig_call
    .type   pqrig_call, @function
pqrig_call:
    push    %rcx
    for_each_saved plant
    mov     %rsp, saved_stack(%rip)
    test    %rdx, %rdx
    cmovnz  %rdx, %rsp
    mov     %rdi, %rax
    mov     %rsi, %rdi
    call    *%rax
    mov     saved_stack(%rip), %rsp
    xor     %esi, %esi
    for_each_saved inspect
    add     $8 * 6, %rsp
    pop     %rcx
    mov     %esi, (%rcx)
    ret
    .size   pqrig_call, . - pqrig_call

/* uintptr_t pqrig_clobber_scratch(uintptr_t result) */
    .globl  pqrig_clobber_scratch
    .type   pqrig_clobber_scratch, @function
pqrig_clobber_scratch:
    mov     %rdi, %rax
    .irp    register, rcx, rdx, rsi, rdi, r8, r9, r10, r11
    movabs  $SENTINEL, %\register
    .endr
    .irp    n, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15
    movq    %rcx, %xmm\n
    .endr
    ret
    .size   pqrig_clobber_scratch, . - pqrig_clobber_scratch

/* int pqrig_watch_registers(struct pqrig_buffer *buffers); rax holds the status, and is left out. */
    .globl  pqrig_watch_registers
    .type   pqrig_watch_registers, @function
pqrig_watch_registers:
    push    $0
    .irp    register, ecx, edx, esi, r8d, r9d, r10d, r11d
    xor     %\register, %\register
    .endr
    .irp    n, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15
    pxor    %xmm\n, %xmm\n
    .endr
    cmpb    $0, pqrig_has_avx(%rip)
    je      1f
    vzeroupper
1:  call    *pqrig_watched(%rip)
    .set    at, 0
    .irp    register, rcx, rdx, rsi, rdi, r8, r9, r10, r11
    mov     %\register, pqrig_left_registers + at(%rip)
    .set    at, at + 8
    .endr
    cmpb    $0, pqrig_has_avx(%rip)
    .irp    n, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15
    movdqu  %xmm\n, pqrig_left_registers + at + 32 * \n(%rip)
    je      2f
    vmovdqu %ymm\n, pqrig_left_registers + at + 32 * \n(%rip)
2:
    .endr
    pop     %rcx
    ret
    .size   pqrig_watch_registers, . - pqrig_watch_registers

    .lcomm  saved_stack, 8
    .section .note.GNU-stack, "", @progbits
