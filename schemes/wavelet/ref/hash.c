/* SPDX-License-Identifier: MIT */
#include "hash.h"

#include <string.h>

#include "keccakf1600.h"
#include "packed.h"
#include "pqrig_bounds.h"
#include "pqrig_byte_order.h"
#include "stream.h"

#define PAPER_HEAD   161 /* the most trits that 256 bits can fill */
#define LEGACY_HEAD  80
#define LEGACY_BLOCK 168
#define POWER_20     3486784401u /* 3^20, the greatest power below 2^32 */

/* Divides (*rest, limb) by POWER_20, which exceeds *rest, and leaves the remainder there: Möller
 * and Granlund, "Improved division by invariant integers", algorithm 4. */
static uint32_t divide_limb(uint32_t *rest, uint32_t limb) {
    PQRIG_ASSERT(*rest < POWER_20);
    _Static_assert((UINT64_MAX % POWER_20 + 1) * POWER_20 < (2ull * POWER_20 - (1ull << 32)) << 32,
                   "the reciprocal is so close that its second correction is never needed");
    const uint32_t reciprocal = (uint32_t)(UINT64_MAX / POWER_20);
    const uint64_t estimate = (uint64_t)*rest * reciprocal + ((uint64_t)*rest << 32 | limb);
    const uint32_t guess = (uint32_t)(estimate >> 32) + 1, left = limb - guess * POWER_20;
    const uint32_t over = -(uint32_t)(left > (uint32_t)estimate);
    *rest = left + (over & POWER_20);
    return guess + over;
}

/* Starts h with the lowest `count` <= PAPER_HEAD digits of a little-endian number. */
static void start_with_digits(trits *h, size_t count, const uint8_t *number, size_t limb_count) {
    PQRIG_ASSERT(count <= PAPER_HEAD);
    uint32_t limbs[DIGEST_BYTES / 4];
    uint8_t packed[4 * CEILING(PAPER_HEAD, 20)];
    for (size_t i = 0; i < limb_count; i++)
        limbs[i] = load_le32(number + 4 * i);
    for (size_t done = 0; 5 * done < count;) {
        uint32_t rest = 0;
        for (size_t i = limb_count; i-- > 0;)
            limbs[i] = divide_limb(&rest, limbs[i]);
        for (unsigned i = 0; i < 4; i++) {
            const uint32_t higher = (uint32_t)((uint64_t)rest * 0x86d90545 >> 39); /* rest / 243 */
            packed[done++] = (uint8_t)(rest - higher * PACKED_LIMIT);
            rest = higher;
        }
    }
    h[0] = ZERO_TRITS;
    append_packed(h, 0, packed, count);
}

void expand_paper(trits *h, const uint8_t digest[DIGEST_BYTES], size_t count) {
    const size_t head = LESSER(PAPER_HEAD, count);
    stream tail;
    start_with_digits(h, head, digest, DIGEST_BYTES / 4);
    stream_start(&tail, digest, DIGEST_BYTES);
    append_uniform(h, head, &tail, count - head);
}

/* Takes four trits from each byte below 243, from the last byte down to the second. */
static size_t append_legacy_block(trits *h, size_t length, const uint8_t *block, size_t count) {
    uint8_t kept[LEGACY_BLOCK + 11] = {0}; /* whole dozens are read */
    size_t found = 0;
    for (size_t i = LEGACY_BLOCK - 1; i > 0; i--) {
        kept[found] = block[i];
        found += block[i] < PACKED_LIMIT;
    }
    const size_t end = LESSER(length + 4 * found, count);
    for (const uint8_t *next = kept; length < end; length += 48) {
        trits word = ZERO_TRITS;
        for (unsigned place = 0; place < 48; place += 12, next += 3) {
            const uint32_t digits =
                legacy_digits[next[0]] | legacy_digits[next[1]] << 4 | legacy_digits[next[2]] << 8;
            word = merged(word, shifted_up(planes_of(digits), place));
        }
        append(h, length, first_trits(word, LESSER(48, end - length)));
    }
    return end;
}

/* The program squeezes a sponge that it never padded, and its output starts with 64 zeros. */
void append_legacy(trits *h, size_t length, const uint8_t seed[DIGEST_BYTES], size_t count) {
    uint64_t state[25] = {0};
    uint8_t bytes[LEGACY_BLOCK + SHAKE256_RATE] = {0};
    size_t held = DIGEST_BYTES;
    KeccakF1600_StateXORBytes(state, seed, 0, DIGEST_BYTES);
    while (length < count) {
        for (; held < LEGACY_BLOCK; held += SHAKE256_RATE) {
            KeccakF1600_StatePermute(state);
            KeccakF1600_StateExtractBytes(state, bytes + held, 0, SHAKE256_RATE);
        }
        length = append_legacy_block(h, length, bytes, count);
        held -= LEGACY_BLOCK;
        memcpy(bytes, bytes + LEGACY_BLOCK, held);
    }
}

void expand_2023(trits *h, const uint8_t digest[DIGEST_BYTES], size_t count) {
    PQRIG_ASSERT(count > LEGACY_HEAD);
    uint8_t seed[DIGEST_BYTES] = {0};
    memcpy(seed + 8, digest + 8, DIGEST_BYTES - 8);
    start_with_digits(h, LEGACY_HEAD, digest, 2);
    append_legacy(h, LEGACY_HEAD, seed, count);
}

void hash_message(trits h[ROOM(R)], const uint8_t salt[SALT_BYTES], const uint8_t *m, size_t mlen) {
    sha3_512incctx sponge;
    uint8_t digest[DIGEST_BYTES];
    sha3_512_inc_init(&sponge);
    sha3_512_inc_absorb(&sponge, salt, SALT_BYTES);
    sha3_512_inc_absorb(&sponge, m, mlen);
    sha3_512_inc_finalize(digest, &sponge);
    if (FORMAT_2023)
        expand_2023(h, digest, R);
    else
        expand_paper(h, digest, R);
}
