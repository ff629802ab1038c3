/* SPDX-License-Identifier: MIT */
/* SHA-2 (FIPS 180-4), with the interface that PQClean and mupq code expects.
 *
 * A context holds the chaining value and then a 64-bit count of bytes, all high byte first, so
 * releasing one does nothing. `blocks` takes whole blocks, of 64 bytes for SHA-224 and SHA-256 and
 * of 128 for the others; `finalize` takes the rest of the input, of any length. */
#ifndef PQRIG_SHA2_H
#define PQRIG_SHA2_H

#include <stddef.h>
#include <stdint.h>

/* clang-format off */
typedef struct { uint8_t ctx[40]; } sha224ctx;
typedef struct { uint8_t ctx[40]; } sha256ctx;
typedef struct { uint8_t ctx[72]; } sha384ctx;
typedef struct { uint8_t ctx[72]; } sha512ctx;
/* clang-format on */

void sha224(uint8_t *out, const uint8_t *in, size_t inlen);
void sha224_inc_init(sha224ctx *state);
void sha224_inc_blocks(sha224ctx *state, const uint8_t *in, size_t nblocks);
void sha224_inc_finalize(uint8_t *out, sha224ctx *state, const uint8_t *in, size_t inlen);
void sha224_inc_ctx_clone(sha224ctx *copy, const sha224ctx *state);
void sha224_inc_ctx_release(sha224ctx *state);

void sha256(uint8_t *out, const uint8_t *in, size_t inlen);
void sha256_inc_init(sha256ctx *state);
void sha256_inc_blocks(sha256ctx *state, const uint8_t *in, size_t nblocks);
void sha256_inc_finalize(uint8_t *out, sha256ctx *state, const uint8_t *in, size_t inlen);
void sha256_inc_ctx_clone(sha256ctx *copy, const sha256ctx *state);
void sha256_inc_ctx_release(sha256ctx *state);

void sha384(uint8_t *out, const uint8_t *in, size_t inlen);
void sha384_inc_init(sha384ctx *state);
void sha384_inc_blocks(sha384ctx *state, const uint8_t *in, size_t nblocks);
void sha384_inc_finalize(uint8_t *out, sha384ctx *state, const uint8_t *in, size_t inlen);
void sha384_inc_ctx_clone(sha384ctx *copy, const sha384ctx *state);
void sha384_inc_ctx_release(sha384ctx *state);

void sha512(uint8_t *out, const uint8_t *in, size_t inlen);
void sha512_inc_init(sha512ctx *state);
void sha512_inc_blocks(sha512ctx *state, const uint8_t *in, size_t nblocks);
void sha512_inc_finalize(uint8_t *out, sha512ctx *state, const uint8_t *in, size_t inlen);
void sha512_inc_ctx_clone(sha512ctx *copy, const sha512ctx *state);
void sha512_inc_ctx_release(sha512ctx *state);

#endif
