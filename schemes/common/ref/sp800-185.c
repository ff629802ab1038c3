/* SPDX-License-Identifier: MIT */
#include "sp800-185.h"

#include <string.h>

#include "keccak_sponge.h"
#include "keccakf1600.h"

/* Set in the upper half of the count until finalize, if name and customisation were both empty. */
#define PLAIN_SHAKE ((uint64_t)1 << 32)

static void absorb(uint64_t sponge[26], unsigned rate, const uint8_t *in, size_t inlen) {
    const uint64_t flag = sponge[SPONGE_COUNT] & PLAIN_SHAKE;
    sponge_inc_absorb(sponge, rate, in, inlen);
    sponge[SPONGE_COUNT] |= flag;
}

/* left_encode: the number of bytes in the value, then the value, high byte first. */
static void absorb_number(uint64_t sponge[26], unsigned rate, uint64_t value) {
    uint8_t encoded[9];
    unsigned start = sizeof encoded;
    do {
        encoded[--start] = (uint8_t)value;
        value >>= 8;
    } while (value > 0);
    encoded[start - 1] = (uint8_t)(sizeof encoded - start);
    absorb(sponge, rate, encoded + start - 1, sizeof encoded - start + 1);
}

static void init(uint64_t sponge[26], unsigned rate, const uint8_t *name, size_t namelen,
                 const uint8_t *custom, size_t customlen) {
    memset(sponge, 0, 26 * sizeof *sponge);
    if (namelen == 0 && customlen == 0) {
        sponge[SPONGE_COUNT] = PLAIN_SHAKE;
        return;
    }
    absorb_number(sponge, rate, rate);
    absorb_number(sponge, rate, 8 * (uint64_t)namelen);
    absorb(sponge, rate, name, namelen);
    absorb_number(sponge, rate, 8 * (uint64_t)customlen);
    absorb(sponge, rate, custom, customlen);
    if (sponge[SPONGE_COUNT] > 0) { /* bytepad: zeros to the end of the block */
        KeccakF1600_StatePermute(sponge);
        sponge[SPONGE_COUNT] = 0;
    }
}

static void finalize(uint64_t sponge[26], unsigned rate) {
    const int plain = (sponge[SPONGE_COUNT] & PLAIN_SHAKE) != 0;
    sponge_inc_finalize(sponge, rate, plain ? SPONGE_SHAKE : SPONGE_CSHAKE);
}

#define DEFINE_CSHAKE(function, context, rate)                                                     \
    void function(uint8_t *out, size_t outlen, const uint8_t *name, size_t namelen,                \
                  const uint8_t *custom, size_t customlen, const uint8_t *in, size_t inlen) {      \
        uint64_t sponge[26];                                                                       \
        init(sponge, rate, name, namelen, custom, customlen);                                      \
        absorb(sponge, rate, in, inlen);                                                           \
        finalize(sponge, rate);                                                                    \
        sponge_inc_squeeze(out, outlen, sponge, rate);                                             \
    }                                                                                              \
    void function##_inc_init(context *state, const uint8_t *name, size_t namelen,                  \
                             const uint8_t *custom, size_t customlen) {                            \
        init(state->ctx, rate, name, namelen, custom, customlen);                                  \
    }                                                                                              \
    void function##_inc_absorb(context *state, const uint8_t *in, size_t inlen) {                  \
        absorb(state->ctx, rate, in, inlen);                                                       \
    }                                                                                              \
    void function##_inc_finalize(context *state) {                                                 \
        finalize(state->ctx, rate);                                                                \
    }                                                                                              \
    void function##_inc_squeeze(uint8_t *out, size_t outlen, context *state) {                     \
        sponge_inc_squeeze(out, outlen, state->ctx, rate);                                         \
    }                                                                                              \
    void function##_inc_ctx_clone(context *copy, const context *state) {                           \
        *copy = *state;                                                                            \
    }                                                                                              \
    void function##_inc_ctx_release(context *state) {                                              \
        (void)state;                                                                               \
    }

DEFINE_CSHAKE(cshake128, shake128incctx, SHAKE128_RATE)
DEFINE_CSHAKE(cshake256, shake256incctx, SHAKE256_RATE)
