/* SPDX-License-Identifier: MIT */
#include "shakex4.h"

#include "keccak_sponge.h"

void shakex4_init(shakex4_ctx *ctx, unsigned rate) {
    *ctx = (shakex4_ctx){.rate = rate, .domain = SPONGE_SHAKE};
}

void shakex4_init_tagged(shakex4_ctx *ctx, unsigned rate, const uint16_t tags[KECCAK_WAYS]) {
    *ctx = (shakex4_ctx){.rate = rate, .domain = SPONGE_CSHAKE};
    for (unsigned way = 0; way < KECCAK_WAYS; way++) {
        const uint8_t prefix[] = SPONGE_TAG_PREFIX(rate, tags[way]);
        keccakx4_xor_bytes(&ctx->state, way, prefix, 0, sizeof prefix);
    }
    keccakx4_permute(&ctx->state);
}

/* How many of the wanted bytes fit in the current block. */
static unsigned fitting(const shakex4_ctx *ctx, size_t wanted) {
    const unsigned room = ctx->rate - ctx->position;
    return wanted < room ? (unsigned)wanted : room;
}

static void turn_full_block(shakex4_ctx *ctx) {
    if (ctx->position == ctx->rate) {
        keccakx4_permute(&ctx->state);
        ctx->position = 0;
    }
}

void shakex4_absorb(shakex4_ctx *ctx, const uint8_t *const in[KECCAK_WAYS], size_t inlen) {
    for (size_t done = 0; done < inlen;) {
        const unsigned part = fitting(ctx, inlen - done);
        for (unsigned way = 0; way < KECCAK_WAYS; way++)
            keccakx4_xor_bytes(&ctx->state, way, in[way] + done, ctx->position, part);
        ctx->position += part;
        done += part;
        turn_full_block(ctx);
    }
}

void shakex4_finalize(shakex4_ctx *ctx) {
    const uint8_t last_bit = SPONGE_LAST_BIT;
    for (unsigned way = 0; way < KECCAK_WAYS; way++) {
        keccakx4_xor_bytes(&ctx->state, way, &ctx->domain, ctx->position, 1);
        keccakx4_xor_bytes(&ctx->state, way, &last_bit, ctx->rate - 1, 1);
    }
    ctx->position = ctx->rate;
}

void shakex4_squeeze(uint8_t *const out[KECCAK_WAYS], size_t outlen, shakex4_ctx *ctx) {
    for (size_t done = 0; done < outlen;) {
        turn_full_block(ctx);
        const unsigned part = fitting(ctx, outlen - done);
        for (unsigned way = 0; way < KECCAK_WAYS; way++)
            keccakx4_extract_bytes(&ctx->state, way, out[way] + done, ctx->position, part);
        ctx->position += part;
        done += part;
    }
}
