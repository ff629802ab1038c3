/* SPDX-License-Identifier: MIT */
/* psi^-j for 0 <= j < N, each as the two words of plantard.inc. Both transforms and the final
 * twist read this one table, at different strides. */
#include "plantard.inc"

    .section .rodata.inverse_psi_powers, "a", %progbits
    .global inverse_psi_powers
    .type inverse_psi_powers, %object
    .balign 4
inverse_psi_powers:
    find_psi_power (2*N-1)
    .set .Lentry, 1
    .rept N
        find_fraction .Lentry
        .word .Llow, .Lhigh
        .set .Lentry, (.Lentry * .Lpower) % Q
    .endr
    .size inverse_psi_powers, . - inverse_psi_powers
