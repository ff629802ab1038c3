/* SPDX-License-Identifier: MIT */
/* cSHAKE (SP 800-185), with the interface that PQClean and mupq code expects.
 *
 * `name` is the function name N and `custom` the customisation string S. When both are empty the
 * function is SHAKE, as the standard says. */
#ifndef PQRIG_SP800_185_H
#define PQRIG_SP800_185_H

#include <stddef.h>
#include <stdint.h>

#include "fips202.h"

/* In one call. */
void cshake128(uint8_t *out, size_t outlen, const uint8_t *name, size_t namelen,
               const uint8_t *custom, size_t customlen, const uint8_t *in, size_t inlen);
void cshake256(uint8_t *out, size_t outlen, const uint8_t *name, size_t namelen,
               const uint8_t *custom, size_t customlen, const uint8_t *in, size_t inlen);

/* By pieces of any length. Until it is finalized, a context is for these functions only. */
void cshake128_inc_init(shake128incctx *state, const uint8_t *name, size_t namelen,
                        const uint8_t *custom, size_t customlen);
void cshake128_inc_absorb(shake128incctx *state, const uint8_t *in, size_t inlen);
void cshake128_inc_finalize(shake128incctx *state);
void cshake128_inc_squeeze(uint8_t *out, size_t outlen, shake128incctx *state);
void cshake128_inc_ctx_clone(shake128incctx *copy, const shake128incctx *state);
void cshake128_inc_ctx_release(shake128incctx *state);

void cshake256_inc_init(shake256incctx *state, const uint8_t *name, size_t namelen,
                        const uint8_t *custom, size_t customlen);
void cshake256_inc_absorb(shake256incctx *state, const uint8_t *in, size_t inlen);
void cshake256_inc_finalize(shake256incctx *state);
void cshake256_inc_squeeze(uint8_t *out, size_t outlen, shake256incctx *state);
void cshake256_inc_ctx_clone(shake256incctx *copy, const shake256incctx *state);
void cshake256_inc_ctx_release(shake256incctx *state);

#endif
