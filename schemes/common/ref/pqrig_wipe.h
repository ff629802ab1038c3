/* SPDX-License-Identifier: MIT */
/* Zeroising secrets, as section 3.6.3 of FIPS 204 asks of intermediate values. */
#ifndef PQRIG_WIPE_H
#define PQRIG_WIPE_H

#include <stddef.h>

/* A memset that is kept although nothing reads its result: the compiler must assume that the empty
 * asm does. Copies in registers and their spills are out of its reach. */
static inline void pqrig_wipe(void *data, size_t length) {
    __builtin_memset(data, 0, length);
    __asm__ volatile("" : : "r"(data) : "memory");
}

#define PQRIG_WIPE(object) pqrig_wipe(&(object), sizeof(object))

/* Clears the scratch registers. On x86, the C library may also have used the upper sixteen vector
 * registers of AVX-512, which code for AVX2 cannot reach. */
static inline void pqrig_wipe_registers(void) {
#if defined __x86_64__
    __asm__ volatile(".irp r, ecx, edx, esi, edi, r8d, r9d, r10d, r11d; xor %%\\r, %%\\r; .endr;"
#ifdef __AVX__
                     "vzeroall"
#else
                     ".irp n, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15;"
                     "pxor %%xmm\\n, %%xmm\\n; .endr"
#endif
                     :
                     :
                     : "rcx", "rdx", "rsi", "rdi", "r8", "r9", "r10", "r11", "xmm0", "xmm1", "xmm2",
                       "xmm3", "xmm4", "xmm5", "xmm6", "xmm7", "xmm8", "xmm9", "xmm10", "xmm11",
                       "xmm12", "xmm13", "xmm14", "xmm15", "cc", "memory");
#elif defined __thumb2__
    __asm__ volatile(".irp r, r1, r2, r3, r12; mov \\r, #0; .endr"
                     :
                     :
                     : "r1", "r2", "r3", "r12", "memory");
#ifdef __ARM_FP
    __asm__ volatile(".irp n, 0, 1, 2, 3, 4, 5, 6, 7; vmov d\\n, %0, %0; .endr"
                     :
                     : "r"(0)
                     : "d0", "d1", "d2", "d3", "d4", "d5", "d6", "d7");
#endif
#endif
}

/* Wipes all that a function which has just returned may have left: so many bytes of stack, spills
 * included, and the scratch registers. That function must not have been inlined. */
__attribute__((noinline, unused)) static void pqrig_wipe_call(size_t stack_bytes) {
#ifdef __x86_64__
    /* gcc aligns what alloca gives, and the gap above it would keep its old bytes. */
    __asm__ volatile(
        "sub %0, %%rsp; mov %%rsp, %%rdi; xor %%eax, %%eax; rep stosb; mov %%rdi, %%rsp"
        : "+c"(stack_bytes)
        :
        : "rax", "rdi", "cc", "memory");
#else
    pqrig_wipe(__builtin_alloca(stack_bytes), stack_bytes);
#endif
    pqrig_wipe_registers();
}

#endif
