/* SPDX-License-Identifier: MIT */
#include "fips202.h"

#include <string.h>

#include "keccak_sponge.h"
#include "keccakf1600.h"

static void absorb_last(uint64_t state[25], unsigned rate, uint8_t domain, const uint8_t *in,
                        size_t inlen) {
    pqrig_sponge_pad(state, rate, pqrig_sponge_absorb(state, rate, 0, in, inlen), domain);
}

static void hash(uint8_t *out, size_t outlen, unsigned rate, uint8_t domain, const uint8_t *in,
                 size_t inlen) {
    uint64_t state[25] = {0};
    absorb_last(state, rate, domain, in, inlen);
    pqrig_sponge_squeeze(out, outlen, state, rate, 0);
}

static void absorb_tagged(uint64_t state[25], unsigned rate, uint16_t tag, const uint8_t *in,
                          size_t inlen) {
    const uint8_t prefix[] = SPONGE_TAG_PREFIX(rate, tag);
    memset(state, 0, 25 * sizeof *state);
    KeccakF1600_StateXORBytes(state, prefix, 0, sizeof prefix);
    KeccakF1600_StatePermute(state);
    absorb_last(state, rate, SPONGE_CSHAKE, in, inlen);
}

#define DEFINE_CLONE_AND_RELEASE(prefix, context)                                                  \
    void prefix##_ctx_clone(context *copy, const context *state) {                                 \
        *copy = *state;                                                                            \
    }                                                                                              \
    void prefix##_ctx_release(context *state) {                                                    \
        (void)state;                                                                               \
    }

#define DEFINE_INCREMENTAL_INPUT(name, rate)                                                       \
    void name##_inc_init(name##incctx *state) {                                                    \
        memset(state, 0, sizeof *state);                                                           \
    }                                                                                              \
    void name##_inc_absorb(name##incctx *state, const uint8_t *in, size_t inlen) {                 \
        sponge_inc_absorb(state->ctx, rate, in, inlen);                                            \
    }                                                                                              \
    DEFINE_CLONE_AND_RELEASE(name##_inc, name##incctx)

#define DEFINE_SHAKE(name, rate)                                                                   \
    void name(uint8_t *out, size_t outlen, const uint8_t *in, size_t inlen) {                      \
        hash(out, outlen, rate, SPONGE_SHAKE, in, inlen);                                          \
    }                                                                                              \
    void name##_absorb(name##ctx *state, const uint8_t *in, size_t inlen) {                        \
        memset(state, 0, sizeof *state);                                                           \
        absorb_last(state->ctx, rate, SPONGE_SHAKE, in, inlen);                                    \
    }                                                                                              \
    void name##_squeezeblocks(uint8_t *out, size_t nblocks, name##ctx *state) {                    \
        pqrig_sponge_squeeze(out, (rate) * nblocks, state->ctx, rate, 0);                          \
    }                                                                                              \
    void name##_inc_finalize(name##incctx *state) {                                                \
        sponge_inc_finalize(state->ctx, rate, SPONGE_SHAKE);                                       \
    }                                                                                              \
    void name##_inc_squeeze(uint8_t *out, size_t outlen, name##incctx *state) {                    \
        sponge_inc_squeeze(out, outlen, state->ctx, rate);                                         \
    }                                                                                              \
    DEFINE_CLONE_AND_RELEASE(name, name##ctx)                                                      \
    DEFINE_INCREMENTAL_INPUT(name, rate)

#define DEFINE_SIMPLE_CSHAKE(name, context, rate)                                                  \
    void name(uint8_t *out, size_t outlen, uint16_t tag, const uint8_t *in, size_t inlen) {        \
        uint64_t state[25];                                                                        \
        absorb_tagged(state, rate, tag, in, inlen);                                                \
        pqrig_sponge_squeeze(out, outlen, state, rate, 0);                                         \
    }                                                                                              \
    void name##_absorb(context *state, uint16_t tag, const uint8_t *in, size_t inlen) {            \
        absorb_tagged(state->ctx, rate, tag, in, inlen);                                           \
    }                                                                                              \
    void name##_squeezeblocks(uint8_t *out, size_t nblocks, context *state) {                      \
        pqrig_sponge_squeeze(out, (rate) * nblocks, state->ctx, rate, 0);                          \
    }

#define DEFINE_SHA3(name, rate, digest_bytes)                                                      \
    void name(uint8_t *out, const uint8_t *in, size_t inlen) {                                     \
        hash(out, digest_bytes, rate, SPONGE_SHA3, in, inlen);                                     \
    }                                                                                              \
    void name##_inc_finalize(uint8_t *out, name##incctx *state) {                                  \
        sponge_inc_finalize(state->ctx, rate, SPONGE_SHA3);                                        \
        sponge_inc_squeeze(out, digest_bytes, state->ctx, rate);                                   \
    }                                                                                              \
    DEFINE_INCREMENTAL_INPUT(name, rate)

DEFINE_SHAKE(shake128, SHAKE128_RATE)
DEFINE_SHAKE(shake256, SHAKE256_RATE)
DEFINE_SIMPLE_CSHAKE(cshake128_simple, shake128ctx, SHAKE128_RATE)
DEFINE_SIMPLE_CSHAKE(cshake256_simple, shake256ctx, SHAKE256_RATE)
DEFINE_SHA3(sha3_256, SHA3_256_RATE, 32)
DEFINE_SHA3(sha3_384, SHA3_384_RATE, 48)
DEFINE_SHA3(sha3_512, SHA3_512_RATE, 64)
