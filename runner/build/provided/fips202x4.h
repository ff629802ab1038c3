/* Four SHAKE sponges in step, by the names that code written for liboqs uses. */
#ifndef PQRIG_FIPS202X4_H
#define PQRIG_FIPS202X4_H

#include <stddef.h>
#include <stdint.h>

typedef struct {
    uint64_t opaque[104];
} __attribute__((aligned(32))) pqrig_x4_ctx;

void pqrig_x4_init(pqrig_x4_ctx *ctx, unsigned rate);
void pqrig_x4_absorb(pqrig_x4_ctx *ctx, unsigned rate, const uint8_t *const in[4], size_t length);
void pqrig_x4_finalize(pqrig_x4_ctx *ctx, unsigned rate);
void pqrig_x4_squeeze(uint8_t *const out[4], size_t length, pqrig_x4_ctx *ctx, unsigned rate);

#define PQRIG_X4_IN  const uint8_t *in0, const uint8_t *in1, const uint8_t *in2, const uint8_t *in3
#define PQRIG_X4_OUT uint8_t *out0, uint8_t *out1, uint8_t *out2, uint8_t *out3

#define PQRIG_X4_FUNCTIONS(name, rate)                                                             \
    typedef pqrig_x4_ctx name##ctx, name##incctx;                                                  \
    static inline void name##_inc_init(pqrig_x4_ctx *ctx) {                                        \
        pqrig_x4_init(ctx, rate);                                                                  \
    }                                                                                              \
    static inline void name##_inc_absorb(pqrig_x4_ctx *ctx, PQRIG_X4_IN, size_t length) {          \
        const uint8_t *const in[4] = {in0, in1, in2, in3};                                         \
        pqrig_x4_absorb(ctx, rate, in, length);                                                    \
    }                                                                                              \
    static inline void name##_inc_finalize(pqrig_x4_ctx *ctx) {                                    \
        pqrig_x4_finalize(ctx, rate);                                                              \
    }                                                                                              \
    static inline void name##_inc_squeeze(PQRIG_X4_OUT, size_t length, pqrig_x4_ctx *ctx) {        \
        uint8_t *const out[4] = {out0, out1, out2, out3};                                          \
        pqrig_x4_squeeze(out, length, ctx, rate);                                                  \
    }                                                                                              \
    static inline void name##_absorb_once(pqrig_x4_ctx *ctx, PQRIG_X4_IN, size_t length) {         \
        name##_inc_init(ctx);                                                                      \
        name##_inc_absorb(ctx, in0, in1, in2, in3, length);                                        \
        name##_inc_finalize(ctx);                                                                  \
    }                                                                                              \
    static inline void name##_squeezeblocks(PQRIG_X4_OUT, size_t blocks, pqrig_x4_ctx *ctx) {      \
        name##_inc_squeeze(out0, out1, out2, out3, blocks * (rate), ctx);                          \
    }                                                                                              \
    static inline void name(PQRIG_X4_OUT, size_t outlen, PQRIG_X4_IN, size_t inlen) {              \
        pqrig_x4_ctx ctx;                                                                          \
        name##_absorb_once(&ctx, in0, in1, in2, in3, inlen);                                       \
        name##_inc_squeeze(out0, out1, out2, out3, outlen, &ctx);                                  \
    }

PQRIG_X4_FUNCTIONS(shake128x4, 168)
PQRIG_X4_FUNCTIONS(shake256x4, 136)

/* A context holds its state in place. */
#define shake128x4_init(ctx)                ((void)(ctx))
#define shake128x4_release(ctx)             ((void)(ctx))
#define shake128x4_inc_ctx_release(ctx)     ((void)(ctx))
#define shake256x4_inc_ctx_release(ctx)     ((void)(ctx))
#define shake128x4_inc_ctx_clone(copy, ctx) ((void)(*(copy) = *(ctx)))
#define shake256x4_inc_ctx_clone(copy, ctx) ((void)(*(copy) = *(ctx)))
#define shake128x4_inc_ctx_reset            shake128x4_inc_init
#define shake256x4_inc_ctx_reset            shake256x4_inc_init

#endif
