/* SPDX-License-Identifier: MIT */
/* Products modulo Q in two instructions.
 *
 * A factor w is held as the fraction w / Q, in 32 bits: W = round(w 2^32 / Q). The low word of x W
 * is then the fractional part of x w / Q, and Q times that, rounded, is x w modulo Q, centred. This
 * is Plantard's method. W is out by at most 1/2, so the result is exact if |x| < 2^32 / Q = 28.4 Q.
 */
#include "ntt.h"
#include "macros.inc"

#define FRACTION(w) (((((w) << 32) + Q / 2) / Q) & 0xffffffff)

/* x = x w. Needs Q in the register q. */
.macro times x, w
    mul \x, \x, \w
    smmulr \x, \x, q
.endm
