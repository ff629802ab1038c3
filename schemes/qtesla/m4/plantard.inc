/* SPDX-License-Identifier: MIT */
/* Multiplication by a constant modulo Q in three instructions, after Plantard, "Efficient Word
 * Size Modular Arithmetic". For any 32-bit x the result is exactly the centred residue.
 *
 * The constant w is held as the fraction w / Q to 64 bits: a signed low word and a high word.
 * SMMULR and MLA give the fractional part of x w / Q, as a signed word in units of 2^-32. It errs
 * by at most 1/4 from rounding the constant and 1/2 from rounding the product. That is too little
 * to wrap, as the true value stays 2^31 / Q > 2.5 units away from a half. Multiplying by Q leaves
 * an error below Q / 2^32 < 0.2, which rounding removes.
 */
#include "macros.inc"

#if QTESLA_SET == 1
#define PSI 249751876 /* of order 2N modulo Q */
#else
#define PSI 89095543
#endif

.if (1 << 40) >> 40 != 1
    .error "the constants need an assembler with 64-bit arithmetic"
.endif

/* .Llow, .Lhigh = the two words of w / Q, for 0 <= w < Q. */
.macro find_fraction w
    .set .Lhigh, (((\w) << 32) + HALF_Q) / Q
    .set .Lremainder, ((\w) << 32) - .Lhigh * Q
    .set .Llow, ((((.Lremainder + Q) << 32) + HALF_Q) / Q) & 0xffffffff
.endm

/* .Lpower = psi^exponent modulo Q, by squaring. */
.macro find_psi_power exponent
    .set .Lpower, 1
    .set .Lbit, N
    .rept LOG_N + 1
        .set .Lpower, (.Lpower * .Lpower) % Q
        .if (\exponent) & .Lbit
            .set .Lpower, (.Lpower * PSI) % Q
        .endif
        .set .Lbit, .Lbit / 2
    .endr
.endm

.macro load_fraction low, high, w
    find_fraction \w
    constant \low, .Llow
    constant \high, .Lhigh
.endm

/* out = the fractional part of x w / Q. out and x must differ. */
.macro fraction_of out, x, low, high
    smmulr \out, \x, \low
    mla \out, \x, \high, \out
.endm

/* x = x w, centred. The register q holds Q. */
.macro multiply x, low, high, scratch
    fraction_of \scratch, \x, \low, \high
    smmulr \x, \scratch, q
.endm
