/* The SHA-3 of liboqs. Its callers may have a shake256 of their own, so no such name is here. */
#ifndef PQRIG_OQS_SHA3_H
#define PQRIG_OQS_SHA3_H

#include <stddef.h>
#include <stdint.h>

#define OQS_SHA3_SHAKE128_RATE 168
#define OQS_SHA3_SHAKE256_RATE 136

void OQS_SHA3_sha3_256(uint8_t *out, const uint8_t *in, size_t length);
void OQS_SHA3_sha3_384(uint8_t *out, const uint8_t *in, size_t length);
void OQS_SHA3_sha3_512(uint8_t *out, const uint8_t *in, size_t length);

/* As in liboqs, a context is one pointer, since callers may count on its size. */
#define PQRIG_DECLARE_SHAKE(NAME)                                                                  \
    typedef struct {                                                                               \
        void *ctx;                                                                                 \
    } NAME##_inc_ctx;                                                                              \
    void NAME(uint8_t *out, size_t out_length, const uint8_t *in, size_t length);                  \
    void NAME##_inc_init(NAME##_inc_ctx *state);                                                   \
    void NAME##_inc_absorb(NAME##_inc_ctx *state, const uint8_t *in, size_t length);               \
    void NAME##_inc_finalize(NAME##_inc_ctx *state);                                               \
    void NAME##_inc_squeeze(uint8_t *out, size_t length, NAME##_inc_ctx *state);                   \
    void NAME##_inc_ctx_clone(NAME##_inc_ctx *copy, const NAME##_inc_ctx *state);                  \
    void NAME##_inc_ctx_reset(NAME##_inc_ctx *state);                                              \
    void NAME##_inc_ctx_release(NAME##_inc_ctx *state);

PQRIG_DECLARE_SHAKE(OQS_SHA3_shake128)
PQRIG_DECLARE_SHAKE(OQS_SHA3_shake256)

#endif
