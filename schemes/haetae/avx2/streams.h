/* SPDX-License-Identifier: MIT */
/* Four of the streams of stream.h at once. Their output is read where it lies, in the state. */
#ifndef HAETAE_STREAMS_H
#define HAETAE_STREAMS_H

#include <string.h>

#include "fips202.h"
#include "keccak_sponge.h"
#include "keccakf1600x4.h"
#include "vector.h"

#define WAYS KECCAK_WAYS

/* The bytes 8i to 8i + 7 of each way's current block. */
INLINE u64x4 stream_word(const keccakx4_state *streams, unsigned i) {
    return *(const u64x4 *)streams->lanes[i];
}

/* Each call of keccakx4_permute then gives a block. The seed is a whole number of words. */
INLINE void open_streams(keccakx4_state *streams, unsigned rate, const uint8_t *seed,
                         unsigned seed_bytes, u64x4 nonces) {
    u64x4 *const words = (u64x4 *)streams->lanes;
    memset(streams, 0, sizeof *streams);
    for (unsigned i = 0; i < seed_bytes / 8; i++) {
        uint64_t word;
        memcpy(&word, seed + 8 * i, 8);
        words[i] += word;
    }
    words[seed_bytes / 8] = (nonces & 0xffff) | SPONGE_SHAKE << 16;
    words[rate / 8 - 1] += (uint64_t)SPONGE_LAST_BIT << 56;
}

INLINE u64x4 consecutive_nonces(unsigned first) {
    return (u64x4){0, 1, 2, 3} + first;
}

/* Appends to `out` the bytes of one way's block that are all ones in `keep`, until it holds
 * `wanted`; it may write 7 more. Returns the new length. */
INLINE unsigned append_kept(uint8_t *out, unsigned length, unsigned wanted,
                            const keccakx4_state *streams, const u64x4 keep[], unsigned rate,
                            unsigned way) {
    for (unsigned i = 0; i < rate / 8 && length < wanted; i++) {
        const uint64_t kept = __builtin_ia32_pext_di(streams->lanes[i][way], keep[i][way]);
        memcpy(out + length, &kept, 8);
        length += (unsigned)__builtin_popcountll(keep[i][way]) / 8;
    }
    return length;
}

#endif
