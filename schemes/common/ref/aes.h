/* SPDX-License-Identifier: MIT */
/* AES encryption (FIPS 197) in constant time, with the interface that PQClean and mupq code
 * expects.
 *
 * `ecb` may work in place. `ctr` writes key stream: the encryptions of a 12-byte nonce followed by
 * a 32-bit counter, high byte first, from 0. The two key expansions are the same. Contexts hold
 * their keys in place, so releasing one does nothing. */
#ifndef PQRIG_AES_H
#define PQRIG_AES_H

#include <stdint.h>
#include <stdlib.h>

#define AES128_KEYBYTES   16
#define AES192_KEYBYTES   24
#define AES256_KEYBYTES   32
#define AESCTR_NONCEBYTES 12
#define AES_BLOCKBYTES    16

/* Eight bit planes for each round key. */
/* clang-format off */
typedef struct { uint64_t sk_exp[8 * 11]; } aes128ctx;
typedef struct { uint64_t sk_exp[8 * 13]; } aes192ctx;
typedef struct { uint64_t sk_exp[8 * 15]; } aes256ctx;
/* clang-format on */

void aes128_ecb_keyexp(aes128ctx *ctx, const unsigned char *key);
void aes128_ctr_keyexp(aes128ctx *ctx, const unsigned char *key);
void aes128_ecb(unsigned char *out, const unsigned char *in, size_t nblocks, const aes128ctx *ctx);
void aes128_ctr(unsigned char *out, size_t outlen, const unsigned char *nonce,
                const aes128ctx *ctx);
void aes128_ctx_release(aes128ctx *ctx);

void aes192_ecb_keyexp(aes192ctx *ctx, const unsigned char *key);
void aes192_ctr_keyexp(aes192ctx *ctx, const unsigned char *key);
void aes192_ecb(unsigned char *out, const unsigned char *in, size_t nblocks, const aes192ctx *ctx);
void aes192_ctr(unsigned char *out, size_t outlen, const unsigned char *nonce,
                const aes192ctx *ctx);
void aes192_ctx_release(aes192ctx *ctx);

void aes256_ecb_keyexp(aes256ctx *ctx, const unsigned char *key);
void aes256_ctr_keyexp(aes256ctx *ctx, const unsigned char *key);
void aes256_ecb(unsigned char *out, const unsigned char *in, size_t nblocks, const aes256ctx *ctx);
void aes256_ctr(unsigned char *out, size_t outlen, const unsigned char *nonce,
                const aes256ctx *ctx);
void aes256_ctx_release(aes256ctx *ctx);

#endif
