/* SPDX-License-Identifier: MIT */
/* Arithmetic on spectra. */
#include "fraction.inc"

#define MINUS_Q_INVERSE 0xf7002fff /* modulo 2^32 */

a       .req r0
next_b  .req r1
q       .req r2
t       .req r3
u0      .req r4     /* u0-u3: a polynomial of a */
u1      .req r5
u2      .req r6
u3      .req r7
z0      .req r8     /* z0-z3: a polynomial of b */
z1      .req r9
z2      .req r10
z3      .req r11
lo      .req r12    /* a sum of four products */
hi      .req lr

/* a[i] = (u0 f0 + u1 f1 + u2 f2 + u3 f3) / 2^32, by Montgomery's reduction. */
.macro coefficient i, f0, f1, f2, f3
    smull lo, hi, u0, \f0
    smlal lo, hi, u1, \f1
    smlal lo, hi, u2, \f2
    smlal lo, hi, u3, \f3
    vmov t, s2
    mul t, t, lo
    smlal lo, hi, t, q
    str.w hi, [a, #4 * (\i - 4)]
.endm

.macro wrap_round v, zeta
    vmov t, \zeta
    times \v, t
.endm

/* Modulo X^4 - zeta. Going down from X^3, one more coefficient of b wraps round each time. */
.macro product zeta
    ldm.w a!, {u0-u3}
    ldm.w next_b!, {z0-z3}
    coefficient 3, z3, z2, z1, z0
    wrap_round z3, \zeta
    coefficient 2, z2, z1, z0, z3
    wrap_round z2, \zeta
    coefficient 1, z1, z0, z3, z2
    wrap_round z1, \zeta
    coefficient 0, z0, z3, z2, z1
.endm

/* void ntt_multiply(int32_t a[N], const int32_t b[N])
 *
 * Registers as named above, and: s0, s1 a twiddle of the last layer and its negative; s2 -1/Q;
 * s3 the address of the next twiddle; s4 the end of a.
 */
pqrig_function ntt_multiply
    movw q, #Q
    fetch lo, MINUS_Q_INVERSE
    fetch hi, ntt_fractions + 4 * N / 8
    add.w t, a, #4 * N
    vmov s2, s3, lo, hi
    vmov s4, t
1:  vmov hi, s3
    ldr t, [hi], #4
    vmov s3, hi
    vmov s0, t
    rsb.w t, t, #0
    vmov s1, t
    product s0
    product s1
    vmov t, s4
    cmp.w a, t
    bne.w 1b
pqrig_end_function

/* void ntt_subtract(int32_t a[N], const int32_t b[N])
 *
 * Registers as named above; t is the end of a.
 */
pqrig_function ntt_subtract
    add.w t, a, #4 * N
1:  .rept 2
        ldm.w next_b!, {z0-z3}
        ldm.w a, {u0-u3}
        .irp i, 0, 1, 2, 3
            sub.w u\i, u\i, z\i
        .endr
        stm.w a!, {u0-u3}
    .endr
    cmp.w a, t
    bne.w 1b
pqrig_end_function
