/* SPDX-License-Identifier: MIT */
/* Polynomials as bytes (sections 7.1 and 7.2). An encoder needs coefficients in the range given,
 * and its decoder returns that range whatever the bytes, unless it says otherwise. */
#ifndef ML_DSA_ENCODE_H
#define ML_DSA_ENCODE_H

#include "poly.h"

/* [0, 2^T1_BITS). The decoder returns t1 2^D, which is below Q. */
void encode_t1(uint8_t out[ENCODED(T1_BITS)], const poly *t1);
void decode_scaled_t1(poly *t1, const uint8_t in[ENCODED(T1_BITS)]);

/* (-2^(D - 1), 2^(D - 1)] */
void encode_t0(uint8_t out[ENCODED(T0_BITS)], const poly *t0);
void decode_t0(poly *t0, const uint8_t in[ENCODED(T0_BITS)]);

/* [-ETA, ETA]. The decoder needs bytes that secret_key_is_in_range accepts. */
void encode_s(uint8_t out[ENCODED(S_BITS)], const poly *s);
void decode_s(poly *s, const uint8_t in[ENCODED(S_BITS)]);

/* (-GAMMA1, GAMMA1] */
void encode_z(uint8_t out[ENCODED(Z_BITS)], const poly *z);
void decode_z(poly *z, const uint8_t in[ENCODED(Z_BITS)]);

/* [0, W1_RANGE) */
void encode_w1(uint8_t out[ENCODED(W1_BITS)], const poly *w1);

#endif
