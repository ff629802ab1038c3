/* SPDX-License-Identifier: MIT */
/* Encoders that check neither ranges nor lengths. */
#ifndef HAWK_CASES_ENCODER_H
#define HAWK_CASES_ENCODER_H

#include "cases.h"

typedef struct {
    _Alignas(VECTOR_ALIGNMENT) int32_t at[N];
} poly;

/* Zeros follow the code. */
typedef struct {
    uint8_t bytes[2 * PK_BYTES];
    size_t bits;
} code;

void set_bit(code *c, size_t at);

/* Returns the bit at which the padding between q00 and q01 begins. */
size_t write_public_key(code *pk, const poly *q00, const poly *q01);

void write_signature(code *sig, const uint8_t salt[SALT_BYTES], const poly *s1);

#endif
