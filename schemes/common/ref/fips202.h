/* SPDX-License-Identifier: MIT */
/* SHA-3 and SHAKE (FIPS 202), with the interface that PQClean, mupq and pqm4 code expects.
 *
 * Contexts hold their state in place, as mupq's do, so releasing one does nothing. Time depends on
 * lengths alone. The output of a one-call function may overlap its input. */
#ifndef PQRIG_FIPS202_H
#define PQRIG_FIPS202_H

#include <stddef.h>
#include <stdint.h>

#define SHAKE128_RATE 168
#define SHAKE256_RATE 136
#define SHA3_256_RATE 136
#define SHA3_384_RATE 104
#define SHA3_512_RATE 72

/* clang-format off */
typedef struct { uint64_t ctx[25]; } shake128ctx;
typedef struct { uint64_t ctx[25]; } shake256ctx;
typedef struct { uint64_t ctx[26]; } shake128incctx;
typedef struct { uint64_t ctx[26]; } shake256incctx;
typedef struct { uint64_t ctx[26]; } sha3_256incctx;
typedef struct { uint64_t ctx[26]; } sha3_384incctx;
typedef struct { uint64_t ctx[26]; } sha3_512incctx;
/* clang-format on */

/* SHAKE in one call. */
void shake128(uint8_t *out, size_t outlen, const uint8_t *in, size_t inlen);
void shake256(uint8_t *out, size_t outlen, const uint8_t *in, size_t inlen);

/* SHAKE by blocks: absorb starts the sponge and takes the whole input. */
void shake128_absorb(shake128ctx *state, const uint8_t *in, size_t inlen);
void shake128_squeezeblocks(uint8_t *out, size_t nblocks, shake128ctx *state);
void shake128_ctx_clone(shake128ctx *copy, const shake128ctx *state);
void shake128_ctx_release(shake128ctx *state);

void shake256_absorb(shake256ctx *state, const uint8_t *in, size_t inlen);
void shake256_squeezeblocks(uint8_t *out, size_t nblocks, shake256ctx *state);
void shake256_ctx_clone(shake256ctx *copy, const shake256ctx *state);
void shake256_ctx_release(shake256ctx *state);

/* SHAKE by pieces of any length: init, absorb any number of times, finalize, then squeeze. */
void shake128_inc_init(shake128incctx *state);
void shake128_inc_absorb(shake128incctx *state, const uint8_t *in, size_t inlen);
void shake128_inc_finalize(shake128incctx *state);
void shake128_inc_squeeze(uint8_t *out, size_t outlen, shake128incctx *state);
void shake128_inc_ctx_clone(shake128incctx *copy, const shake128incctx *state);
void shake128_inc_ctx_release(shake128incctx *state);

void shake256_inc_init(shake256incctx *state);
void shake256_inc_absorb(shake256incctx *state, const uint8_t *in, size_t inlen);
void shake256_inc_finalize(shake256incctx *state);
void shake256_inc_squeeze(uint8_t *out, size_t outlen, shake256incctx *state);
void shake256_inc_ctx_clone(shake256incctx *copy, const shake256incctx *state);
void shake256_inc_ctx_release(shake256incctx *state);

/* cSHAKE (SP 800-185) with no function name and the two bytes of tag, low byte first, as its
 * customisation string. sp800-185.h has the general form. */
void cshake128_simple(uint8_t *out, size_t outlen, uint16_t tag, const uint8_t *in, size_t inlen);
void cshake128_simple_absorb(shake128ctx *state, uint16_t tag, const uint8_t *in, size_t inlen);
void cshake128_simple_squeezeblocks(uint8_t *out, size_t nblocks, shake128ctx *state);

void cshake256_simple(uint8_t *out, size_t outlen, uint16_t tag, const uint8_t *in, size_t inlen);
void cshake256_simple_absorb(shake256ctx *state, uint16_t tag, const uint8_t *in, size_t inlen);
void cshake256_simple_squeezeblocks(uint8_t *out, size_t nblocks, shake256ctx *state);

/* SHA-3 in one call; the digest has 32, 48 or 64 bytes. */
void sha3_256(uint8_t *out, const uint8_t *in, size_t inlen);
void sha3_384(uint8_t *out, const uint8_t *in, size_t inlen);
void sha3_512(uint8_t *out, const uint8_t *in, size_t inlen);

/* SHA-3 by pieces of any length. */
void sha3_256_inc_init(sha3_256incctx *state);
void sha3_256_inc_absorb(sha3_256incctx *state, const uint8_t *in, size_t inlen);
void sha3_256_inc_finalize(uint8_t *out, sha3_256incctx *state);
void sha3_256_inc_ctx_clone(sha3_256incctx *copy, const sha3_256incctx *state);
void sha3_256_inc_ctx_release(sha3_256incctx *state);

void sha3_384_inc_init(sha3_384incctx *state);
void sha3_384_inc_absorb(sha3_384incctx *state, const uint8_t *in, size_t inlen);
void sha3_384_inc_finalize(uint8_t *out, sha3_384incctx *state);
void sha3_384_inc_ctx_clone(sha3_384incctx *copy, const sha3_384incctx *state);
void sha3_384_inc_ctx_release(sha3_384incctx *state);

void sha3_512_inc_init(sha3_512incctx *state);
void sha3_512_inc_absorb(sha3_512incctx *state, const uint8_t *in, size_t inlen);
void sha3_512_inc_finalize(uint8_t *out, sha3_512incctx *state);
void sha3_512_inc_ctx_clone(sha3_512incctx *copy, const sha3_512incctx *state);
void sha3_512_inc_ctx_release(sha3_512incctx *state);

#endif
