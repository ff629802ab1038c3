/* On the sponge itself, since a caller's own shake256 would take the place of the library's. */
#include <stdlib.h>
#include <string.h>

#include "keccak_sponge.h"
#include "pqrig_oqs_sha3.h"

#define SPONGE_BYTES (26 * sizeof(uint64_t))

static void hash(uint8_t *out, size_t out_length, const uint8_t *in, size_t length, unsigned rate,
                 uint8_t domain) {
    uint64_t sponge[26] = {0};
    sponge_inc_absorb(sponge, rate, in, length);
    sponge_inc_finalize(sponge, rate, domain);
    sponge_inc_squeeze(out, out_length, sponge, rate);
}

#define DEFINE_SHA3(BITS)                                                                          \
    void OQS_SHA3_sha3_##BITS(uint8_t *out, const uint8_t *in, size_t length) {                    \
        hash(out, BITS / 8, in, length, 200 - BITS / 4, SPONGE_SHA3);                              \
    }

#define DEFINE_SHAKE(NAME, RATE)                                                                   \
    void NAME(uint8_t *out, size_t out_length, const uint8_t *in, size_t length) {                 \
        hash(out, out_length, in, length, RATE, SPONGE_SHAKE);                                     \
    }                                                                                              \
    void NAME##_inc_init(NAME##_inc_ctx *state) {                                                  \
        if (!(state->ctx = calloc(1, SPONGE_BYTES))) {                                             \
            abort();                                                                               \
        }                                                                                          \
    }                                                                                              \
    void NAME##_inc_absorb(NAME##_inc_ctx *state, const uint8_t *in, size_t length) {              \
        sponge_inc_absorb(state->ctx, RATE, in, length);                                           \
    }                                                                                              \
    void NAME##_inc_finalize(NAME##_inc_ctx *state) {                                              \
        sponge_inc_finalize(state->ctx, RATE, SPONGE_SHAKE);                                       \
    }                                                                                              \
    void NAME##_inc_squeeze(uint8_t *out, size_t length, NAME##_inc_ctx *state) {                  \
        sponge_inc_squeeze(out, length, state->ctx, RATE);                                         \
    }                                                                                              \
    void NAME##_inc_ctx_clone(NAME##_inc_ctx *copy, const NAME##_inc_ctx *state) {                 \
        memcpy(copy->ctx, state->ctx, SPONGE_BYTES);                                               \
    }                                                                                              \
    void NAME##_inc_ctx_reset(NAME##_inc_ctx *state) {                                             \
        memset(state->ctx, 0, SPONGE_BYTES);                                                       \
    }                                                                                              \
    void NAME##_inc_ctx_release(NAME##_inc_ctx *state) {                                           \
        free(state->ctx);                                                                          \
        state->ctx = NULL;                                                                         \
    }

DEFINE_SHA3(256)
DEFINE_SHA3(384)
DEFINE_SHA3(512)
DEFINE_SHAKE(OQS_SHA3_shake128, OQS_SHA3_SHAKE128_RATE)
DEFINE_SHAKE(OQS_SHA3_shake256, OQS_SHA3_SHAKE256_RATE)
