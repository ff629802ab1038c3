/* SPDX-License-Identifier: MIT */
#include "sha2.h"

#include <string.h>

#include "pqrig_byte_order.h"
#include "sha2_constants.h"

/* The functions of FIPS 180-4, section 4.1, for either size of word. */
#define ROTATE(x, n)            ((x) >> (n) | (x) << (8 * sizeof(x) - (n)))
#define BIG_SIGMA(x, i, j, k)   (ROTATE(x, i) ^ ROTATE(x, j) ^ ROTATE(x, k))
#define SMALL_SIGMA(x, i, j, k) (ROTATE(x, i) ^ ROTATE(x, j) ^ (x) >> (k))
#define CHOOSE(x, y, z)         ((z) ^ ((x) & ((y) ^ (z))))
#define MAJORITY(x, y, z)       ((y) ^ (((x) ^ (y)) & ((y) ^ (z))))

#define BIG_SIGMA0_32(x)   BIG_SIGMA(x, 2, 13, 22)
#define BIG_SIGMA1_32(x)   BIG_SIGMA(x, 6, 11, 25)
#define SMALL_SIGMA0_32(x) SMALL_SIGMA(x, 7, 18, 3)
#define SMALL_SIGMA1_32(x) SMALL_SIGMA(x, 17, 19, 10)
#define BIG_SIGMA0_64(x)   BIG_SIGMA(x, 28, 34, 39)
#define BIG_SIGMA1_64(x)   BIG_SIGMA(x, 14, 18, 41)
#define SMALL_SIGMA0_64(x) SMALL_SIGMA(x, 1, 8, 7)
#define SMALL_SIGMA1_64(x) SMALL_SIGMA(x, 19, 61, 6)

/* Round t + i. The working variables stay in place while their names move on by one a round, and
 * the schedule keeps its last 16 words. Once i is unrolled, every index is a constant. */
#define VARIABLE(letter) v[((letter) - 'a' + 16 - i) % 8]
#define WORD(ago)        w[(i + 16 - (ago)) % 16]
#define ROUND(bits)                                                                                \
    do {                                                                                           \
        if (t > 0)                                                                                 \
            w[i] += SMALL_SIGMA1_##bits(WORD(2)) + WORD(7) + SMALL_SIGMA0_##bits(WORD(15));        \
        VARIABLE('h') += w[i] + (uint##bits##_t)(pqrig_sha2_cube_roots[t + i] >> (64 - (bits)));   \
        VARIABLE('h') += CHOOSE(VARIABLE('e'), VARIABLE('f'), VARIABLE('g'));                      \
        VARIABLE('h') += BIG_SIGMA1_##bits(VARIABLE('e'));                                         \
        VARIABLE('d') += VARIABLE('h');                                                            \
        VARIABLE('h') += MAJORITY(VARIABLE('a'), VARIABLE('b'), VARIABLE('c'));                    \
        VARIABLE('h') += BIG_SIGMA0_##bits(VARIABLE('a'));                                         \
    } while (0)

#define DEFINE_COMPRESS(bits, rounds)                                                              \
    static void compress_##bits(uint8_t *chain, const uint8_t *block) {                            \
        uint##bits##_t v[8], w[16];                                                                \
        for (unsigned i = 0; i < 8; i++)                                                           \
            v[i] = load_be##bits(chain + sizeof *v * i);                                           \
        for (unsigned i = 0; i < 16; i++)                                                          \
            w[i] = load_be##bits(block + sizeof *w * i);                                           \
        for (unsigned t = 0; t < (rounds); t += 16) {                                              \
            UNROLL_16                                                                              \
            for (unsigned i = 0; i < 16; i++)                                                      \
                ROUND(bits);                                                                       \
        }                                                                                          \
        for (unsigned i = 0; i < 8; i++, chain += sizeof *v)                                       \
            store_be##bits(chain, load_be##bits(chain) + v[i]);                                    \
    }
#define UNROLL_16 _Pragma("GCC unroll 16")

DEFINE_COMPRESS(32, 64)
DEFINE_COMPRESS(64, 80)

/* Below, `word` is the size of a word in bytes: a context has 8 words before its count, and a block
 * has 16. */

/* Takes word i from bits `shift` and up of roots[i]. */
static void init(uint8_t *ctx, size_t word, const uint64_t roots[8], unsigned shift) {
    for (unsigned i = 0; i < 8; i++) {
        if (word == 4)
            store_be32(ctx + 4 * i, (uint32_t)(roots[i] >> shift));
        else
            store_be64(ctx + 8 * i, roots[i]);
    }
    store_be64(ctx + 8 * word, 0);
}

static void absorb_blocks(uint8_t *ctx, size_t word, const uint8_t *in, size_t nblocks) {
    for (size_t i = 0; i < nblocks; i++)
        (word == 4 ? compress_32 : compress_64)(ctx, in + 16 * word * i);
    store_be64(ctx + 8 * word, load_be64(ctx + 8 * word) + (uint64_t)nblocks * 16 * word);
}

static inline void finalize(uint8_t *out, size_t outlen, uint8_t *ctx, size_t word,
                            const uint8_t *in, size_t inlen) {
    const size_t block = 16 * word, tail = inlen & (block - 1);
    const uint64_t total = load_be64(ctx + 8 * word) + inlen;
    absorb_blocks(ctx, word, in, word == 4 ? inlen / 64 : inlen / 128);

    /* The tail, a one bit, zeros, and the length in bits in the last two words. */
    uint8_t padded[2 * 128];
    const size_t nblocks = tail < 14 * word ? 1 : 2;
    memset(padded, 0, nblocks * block);
    if (tail > 0)
        memcpy(padded, in + inlen - tail, tail);
    padded[tail] = 0x80;
    store_be64(padded + nblocks * block - 8, 8 * total);
    absorb_blocks(ctx, word, padded, nblocks);
    memcpy(out, ctx, outlen);
}

#define DEFINE_SHA2(bits, word, first_root, shift)                                                 \
    void sha##bits##_inc_init(sha##bits##ctx *state) {                                             \
        init(state->ctx, word, pqrig_sha2_square_roots + (first_root), shift);                     \
    }                                                                                              \
    void sha##bits##_inc_blocks(sha##bits##ctx *state, const uint8_t *in, size_t nblocks) {        \
        absorb_blocks(state->ctx, word, in, nblocks);                                              \
    }                                                                                              \
    void sha##bits##_inc_finalize(uint8_t *out, sha##bits##ctx *state, const uint8_t *in,          \
                                  size_t inlen) {                                                  \
        finalize(out, (bits) / 8, state->ctx, word, in, inlen);                                    \
    }                                                                                              \
    void sha##bits##_inc_ctx_clone(sha##bits##ctx *copy, const sha##bits##ctx *state) {            \
        *copy = *state;                                                                            \
    }                                                                                              \
    void sha##bits##_inc_ctx_release(sha##bits##ctx *state) {                                      \
        (void)state;                                                                               \
    }                                                                                              \
    void sha##bits(uint8_t *out, const uint8_t *in, size_t inlen) {                                \
        sha##bits##ctx state;                                                                      \
        sha##bits##_inc_init(&state);                                                              \
        sha##bits##_inc_finalize(out, &state, in, inlen);                                          \
    }

DEFINE_SHA2(224, 4, 8, 0)
DEFINE_SHA2(256, 4, 0, 32)
DEFINE_SHA2(384, 8, 8, 0)
DEFINE_SHA2(512, 8, 0, 0)
