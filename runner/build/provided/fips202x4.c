/* With AVX2 the four sponges are permuted at once, and otherwise in turn. */
#include "fips202x4.h"

#include <string.h>

#if __has_include("shakex4.h")
#include "shakex4.h"

_Static_assert(sizeof(shakex4_ctx) <= sizeof(pqrig_x4_ctx), "the context must fit");

void pqrig_x4_init(pqrig_x4_ctx *ctx, unsigned rate) {
    shakex4_init((shakex4_ctx *)ctx, rate);
}

void pqrig_x4_absorb(pqrig_x4_ctx *ctx, unsigned rate, const uint8_t *const in[4], size_t length) {
    (void)rate;
    shakex4_absorb((shakex4_ctx *)ctx, in, length);
}

void pqrig_x4_finalize(pqrig_x4_ctx *ctx, unsigned rate) {
    (void)rate;
    shakex4_finalize((shakex4_ctx *)ctx);
}

void pqrig_x4_squeeze(uint8_t *const out[4], size_t length, pqrig_x4_ctx *ctx, unsigned rate) {
    (void)rate;
    shakex4_squeeze(out, length, (shakex4_ctx *)ctx);
}

#else
#include "keccak_sponge.h"

#define SPONGE(ctx, way) ((ctx)->opaque + 26 * (way))

void pqrig_x4_init(pqrig_x4_ctx *ctx, unsigned rate) {
    (void)rate;
    memset(ctx, 0, sizeof *ctx);
}

void pqrig_x4_absorb(pqrig_x4_ctx *ctx, unsigned rate, const uint8_t *const in[4], size_t length) {
    for (int way = 0; way < 4; way++) {
        sponge_inc_absorb(SPONGE(ctx, way), rate, in[way], length);
    }
}

void pqrig_x4_finalize(pqrig_x4_ctx *ctx, unsigned rate) {
    for (int way = 0; way < 4; way++) {
        sponge_inc_finalize(SPONGE(ctx, way), rate, SPONGE_SHAKE);
    }
}

void pqrig_x4_squeeze(uint8_t *const out[4], size_t length, pqrig_x4_ctx *ctx, unsigned rate) {
    for (int way = 0; way < 4; way++) {
        sponge_inc_squeeze(out[way], length, SPONGE(ctx, way), rate);
    }
}

#endif
