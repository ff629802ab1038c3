/* SPDX-License-Identifier: MIT */
/* What aes.c and aes-publicinputs.c share; not for schemes to call. A column of the state is a
 * 32-bit word with row 0 in its low byte. */
#ifndef PQRIG_AES_INTERNAL_H
#define PQRIG_AES_INTERNAL_H

#include <stddef.h>
#include <stdint.h>

#define AES_ROUNDS(key_bits) ((key_bits) / 32 + 6)

/* Writes the 4 (rounds + 1) columns of the round keys, in constant time. */
void pqrig_aes_expand_key(uint32_t *columns, const uint8_t *key, unsigned rounds);

/* MixColumns of the column whose row 0 is the S-box of the index and whose other rows are zero. */
extern const uint32_t pqrig_aes_round_table[256];

/* Defines the public functions for one key size, from the including file's expand_key, ecb and
 * ctr. */
#define DEFINE_AES(bits, suffix)                                                                   \
    void aes##bits##_ecb_keyexp##suffix(aes##bits##ctx##suffix *ctx, const unsigned char *key) {   \
        expand_key(ctx->sk_exp, key, AES_ROUNDS(bits));                                            \
    }                                                                                              \
    void aes##bits##_ctr_keyexp##suffix(aes##bits##ctx##suffix *ctx, const unsigned char *key) {   \
        expand_key(ctx->sk_exp, key, AES_ROUNDS(bits));                                            \
    }                                                                                              \
    void aes##bits##_ecb##suffix(unsigned char *out, const unsigned char *in, size_t nblocks,      \
                                 const aes##bits##ctx##suffix *ctx) {                              \
        ecb(out, in, nblocks, ctx->sk_exp, AES_ROUNDS(bits));                                      \
    }                                                                                              \
    void aes##bits##_ctr##suffix(unsigned char *out, size_t outlen, const unsigned char *nonce,    \
                                 const aes##bits##ctx##suffix *ctx) {                              \
        ctr(out, outlen, nonce, ctx->sk_exp, AES_ROUNDS(bits));                                    \
    }                                                                                              \
    void aes##bits##_ctx_release##suffix(aes##bits##ctx##suffix *ctx) {                            \
        (void)ctx;                                                                                 \
    }

#endif
