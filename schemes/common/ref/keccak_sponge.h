/* SPDX-License-Identifier: MIT */
/* The sponge construction behind fips202.h and sp800-185.h; not for schemes to call.
 *
 * An incremental sponge is 26 words: the state, then a count of bytes in the current block, those
 * taken in while absorbing and those still unread while squeezing. Some mupq schemes rely on it. */
#ifndef PQRIG_KECCAK_SPONGE_H
#define PQRIG_KECCAK_SPONGE_H

#include <stddef.h>
#include <stdint.h>

#define SPONGE_COUNT 25 /* index of the count */

/* Each function's domain bits, followed by the first bit of the padding. */
#define SPONGE_SHA3   0x06
#define SPONGE_SHAKE  0x1f
#define SPONGE_CSHAKE 0x04

#define SPONGE_LAST_BIT 0x80 /* of the padding, in the block's last byte */

/* The bytes that start cSHAKE's first block when there is no function name and a two-byte tag:
 * left_encode(rate), encode_string(""), encode_string(tag). Zeros fill the block. */
#define SPONGE_TAG_PREFIX(rate, tag)                                                               \
    {1, (uint8_t)(rate), 1, 0, 1, 16, (uint8_t)(tag), (uint8_t)((tag) >> 8)}

/* Absorbs into a state whose current block holds `used` < rate bytes; returns the new number. */
unsigned pqrig_sponge_absorb(uint64_t state[25], unsigned rate, unsigned used, const uint8_t *in,
                             size_t length);

/* Ends the input. The permutation that follows is left to the first squeeze. */
void pqrig_sponge_pad(uint64_t state[25], unsigned rate, unsigned used, uint8_t domain);

/* Squeezes from a state whose current block has `unread` bytes left; returns the new number. */
unsigned pqrig_sponge_squeeze(uint8_t *out, size_t length, uint64_t state[25], unsigned rate,
                              unsigned unread);

static inline void sponge_inc_absorb(uint64_t sponge[26], unsigned rate, const uint8_t *in,
                                     size_t length) {
    sponge[SPONGE_COUNT] =
        pqrig_sponge_absorb(sponge, rate, (unsigned)sponge[SPONGE_COUNT], in, length);
}

static inline void sponge_inc_finalize(uint64_t sponge[26], unsigned rate, uint8_t domain) {
    pqrig_sponge_pad(sponge, rate, (unsigned)sponge[SPONGE_COUNT], domain);
    sponge[SPONGE_COUNT] = 0;
}

static inline void sponge_inc_squeeze(uint8_t *out, size_t length, uint64_t sponge[26],
                                      unsigned rate) {
    sponge[SPONGE_COUNT] =
        pqrig_sponge_squeeze(out, length, sponge, rate, (unsigned)sponge[SPONGE_COUNT]);
}

#endif
