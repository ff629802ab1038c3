/* SPDX-License-Identifier: MIT */
/* The functions of aes.h, faster but NOT in constant time: they index a table by key and data.
 * For public inputs only, such as the expansion of a public matrix. */
#ifndef PQRIG_AES_PUBLICINPUTS_H
#define PQRIG_AES_PUBLICINPUTS_H

#include "aes.h"

/* Four columns for each round key. */
/* clang-format off */
typedef struct { uint32_t sk_exp[4 * 11]; } aes128ctx_publicinputs;
typedef struct { uint32_t sk_exp[4 * 13]; } aes192ctx_publicinputs;
typedef struct { uint32_t sk_exp[4 * 15]; } aes256ctx_publicinputs;
/* clang-format on */

void aes128_ecb_keyexp_publicinputs(aes128ctx_publicinputs *ctx, const unsigned char *key);
void aes128_ctr_keyexp_publicinputs(aes128ctx_publicinputs *ctx, const unsigned char *key);
void aes128_ecb_publicinputs(unsigned char *out, const unsigned char *in, size_t nblocks,
                             const aes128ctx_publicinputs *ctx);
void aes128_ctr_publicinputs(unsigned char *out, size_t outlen, const unsigned char *nonce,
                             const aes128ctx_publicinputs *ctx);
void aes128_ctx_release_publicinputs(aes128ctx_publicinputs *ctx);

void aes192_ecb_keyexp_publicinputs(aes192ctx_publicinputs *ctx, const unsigned char *key);
void aes192_ctr_keyexp_publicinputs(aes192ctx_publicinputs *ctx, const unsigned char *key);
void aes192_ecb_publicinputs(unsigned char *out, const unsigned char *in, size_t nblocks,
                             const aes192ctx_publicinputs *ctx);
void aes192_ctr_publicinputs(unsigned char *out, size_t outlen, const unsigned char *nonce,
                             const aes192ctx_publicinputs *ctx);
void aes192_ctx_release_publicinputs(aes192ctx_publicinputs *ctx);

void aes256_ecb_keyexp_publicinputs(aes256ctx_publicinputs *ctx, const unsigned char *key);
void aes256_ctr_keyexp_publicinputs(aes256ctx_publicinputs *ctx, const unsigned char *key);
void aes256_ecb_publicinputs(unsigned char *out, const unsigned char *in, size_t nblocks,
                             const aes256ctx_publicinputs *ctx);
void aes256_ctr_publicinputs(unsigned char *out, size_t outlen, const unsigned char *nonce,
                             const aes256ctx_publicinputs *ctx);
void aes256_ctx_release_publicinputs(aes256ctx_publicinputs *ctx);

#endif
