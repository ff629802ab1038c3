/* SPDX-License-Identifier: MIT */
/* High and low bits (section 7.4), a polynomial at a time. Each function needs |r| < 0.9 Q, and an
 * output may be one of the inputs. */
#ifndef ML_DSA_ROUND_H
#define ML_DSA_ROUND_H

#include "hint.h"
#include "poly.h"

/* Algorithm 35: r = r1 2^D + r0 modulo Q, with r0 in (-2^(D - 1), 2^(D - 1)]. */
void power2round(poly *r1, poly *r0, const poly *r);

/* Algorithms 37 and 38. */
void high_bits(poly *r1, const poly *r);
void low_bits(poly *r0, const poly *r);

/* Algorithm 39: where adding z changes the high bits of r. Needs |r + z| < 0.9 Q too. */
void make_hint(hint *h, const poly *z, const poly *r);

/* Algorithm 40, in place, for |r| < 0.8 Q. It is for public values only. */
void use_hint(poly *r, const hint *h);

#endif
