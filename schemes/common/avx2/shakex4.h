/* SPDX-License-Identifier: MIT */
/* Four SHAKE or cSHAKE sponges in step: one rate, and inputs and outputs of equal lengths.
 * Use: init, absorb any number of times, finalize, squeeze any number of times. A copy of a context
 * is a clone. For hashes that differ in length or rate, see shake_batch.h. */
#ifndef PQRIG_SHAKEX4_H
#define PQRIG_SHAKEX4_H

#include <stddef.h>
#include <stdint.h>

#include "fips202.h"
#include "keccakf1600x4.h"

typedef struct {
    keccakx4_state state;
    unsigned rate;
    unsigned position; /* in the current block */
    uint8_t domain;
} shakex4_ctx;

/* The rate is SHAKE128_RATE or SHAKE256_RATE. */
void shakex4_init(shakex4_ctx *ctx, unsigned rate);
/* The same for cSHAKE, with a tag for each way as in cshake128_simple. */
void shakex4_init_tagged(shakex4_ctx *ctx, unsigned rate, const uint16_t tags[KECCAK_WAYS]);

void shakex4_absorb(shakex4_ctx *ctx, const uint8_t *const in[KECCAK_WAYS], size_t inlen);
void shakex4_finalize(shakex4_ctx *ctx);
void shakex4_squeeze(uint8_t *const out[KECCAK_WAYS], size_t outlen, shakex4_ctx *ctx);

#endif
