/* pqrig's SHAKE with liboqs' additions: every context there is an incremental one. */
#include_next "fips202.h"

#ifndef PQRIG_LIBOQS_FIPS202_H
#define PQRIG_LIBOQS_FIPS202_H

#define shake128ctx            shake128incctx
#define shake128_init          shake128_inc_init
#define shake128_release       shake128_inc_ctx_release
#define shake128_inc_ctx_reset shake128_inc_init
#define shake256_inc_ctx_reset shake256_inc_init

#define shake128_squeezeblocks(out, blocks, state)                                                 \
    shake128_inc_squeeze(out, (blocks) * SHAKE128_RATE, state)
#define shake256_squeezeblocks(out, blocks, state)                                                 \
    shake256_inc_squeeze(out, (blocks) * SHAKE256_RATE, state)

static inline void shake128_absorb_once(shake128incctx *state, const uint8_t *in, size_t length) {
    shake128_inc_init(state);
    shake128_inc_absorb(state, in, length);
    shake128_inc_finalize(state);
}

static inline void shake256_absorb_once(shake256incctx *state, const uint8_t *in, size_t length) {
    shake256_inc_init(state);
    shake256_inc_absorb(state, in, length);
    shake256_inc_finalize(state);
}

#endif
