/* SPDX-License-Identifier: MIT */
#include "challenge.h"

#include <string.h>

#include "crypto_declassify.h"
#include "pack.h"
#include "pqrig_bounds.h"

#define HIGH_BITS 9 /* in every set, though two of them need only eight */

void lift(poly v[K], const poly *parity) {
    PQRIG_ASSERT_ABS_LT((const int32_t *)v, K * N, 1 << 21);
    for (unsigned i = 0; i < K; i++)
        for (unsigned n = 0; n < N; n++)
            v[i].at[n] = 2 * mod_q(v[i].at[n]);
    for (unsigned n = 0; n < N; n++)
        v[0].at[n] = wrap_up(v[0].at[n] - (Q & -(parity->at[n] & 1)), 2 * Q);
    PQRIG_ASSERT_RANGE((const int32_t *)v, K * N, 0, 2 * Q - 1);
}

void hash_commitment(shake256incctx *hash, const poly w1[K], const poly *parity) {
    uint8_t packed[PACKED_BYTES(HIGH_BITS)];
    shake256_inc_init(hash);
    for (unsigned i = 0; i < K; i++) {
        pack(packed, &w1[i], HIGH_BITS);
        shake256_inc_absorb(hash, packed, PACKED_BYTES(HIGH_BITS));
    }
    pack(packed, parity, 1);
    shake256_inc_absorb(hash, packed, PACKED_BYTES(1));
}

static void squeeze_public(uint8_t *out, size_t length, shake256incctx *hash) {
    shake256_inc_squeeze(out, length, hash);
    /* The paper's proof gives away the challenges of rejected attempts too (section 4.3.1). */
    crypto_declassify(out, length);
}

#if TAU == N / 2
/* Of a string and its complement, the lighter; or else the one that begins with 0. */
static void choose_ones(uint8_t c[CHALLENGE_BYTES], shake256incctx *hash) {
    squeeze_public(c, CHALLENGE_BYTES, hash);
    int weight = 0;
    for (unsigned at = 0; at < CHALLENGE_BYTES; at += 4)
        weight += __builtin_popcount(load_le32(c + at));
    if (weight > TAU || (weight == TAU && c[0] & 1))
        for (unsigned at = 0; at < CHALLENGE_BYTES; at++)
            c[at] ^= 0xff;
}
#else
/* Exactly TAU ones, by the last steps of a Fisher-Yates shuffle. */
static void choose_ones(uint8_t c[CHALLENGE_BYTES], shake256incctx *hash) {
    memset(c, 0, CHALLENGE_BYTES);
    for (unsigned i = N - TAU; i < N;) {
        uint8_t block[SHAKE256_RATE];
        squeeze_public(block, sizeof block, hash);
        for (unsigned at = 0; at < sizeof block && i < N; at++) {
            const unsigned j = block[at];
            if (j > i)
                continue;
            c[i / 8] |= (uint8_t)((c[j / 8] >> j % 8 & 1) << i % 8);
            c[j / 8] |= (uint8_t)(1 << j % 8);
            i++;
        }
    }
}
#endif

void draw_challenge(uint8_t c[CHALLENGE_BYTES], shake256incctx *hash, const uint8_t mu[MU_BYTES]) {
    shake256_inc_absorb(hash, mu, MU_BYTES);
    shake256_inc_finalize(hash);
    choose_ones(c, hash);
}
