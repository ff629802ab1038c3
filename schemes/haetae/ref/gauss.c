/* SPDX-License-Identifier: MIT */
#include "gauss.h"

#include "candidates.h"
#include "crypto_declassify.h"
#include "stream.h"

_Static_assert(CARRIED_BYTES + SIGN_BYTES == SIGN_CANDIDATES * CANDIDATE_BYTES, "signs");
_Static_assert(CANDIDATES *CANDIDATE_BYTES == SHAKE256_RATE, "a block");

void ball_start(ball_sampler *sampler, const uint8_t seed[LONG_SEED_BYTES]) {
    memcpy(sampler->seed, seed, LONG_SEED_BYTES);
    sampler->nonce = 0;
}

fixed sample_gaussians(poly *high, poly *low, uint8_t signs[SIGN_BYTES], ball_sampler *sampler,
                       unsigned i) {
    const unsigned wanted = gaussians_wanted(i);
    _Alignas(4) uint8_t buffer[4 + SHAKE256_RATE] = {0};
    uint8_t *const block = buffer + 4, *const bytes = block - CARRIED_BYTES;
    shake256ctx stream;
    open_secret_stream(&stream, sampler->seed, sampler->nonce++);
    shake256_squeezeblocks(block, 1, &stream);
    memcpy(signs, block, SIGN_BYTES);

    fixed sum = {{0}};
    unsigned kept = 0;
    for (unsigned first = SIGN_CANDIDATES;; first = 0) {
        candidate tried[CANDIDATES];
        uint32_t accepted = try_candidates(tried, bytes) >> first << first;
        crypto_declassify(&accepted, sizeof accepted); /* independent of the values kept */
        for (const candidate *next = tried; accepted != 0; next++, accepted >>= 1) {
            if (accepted % 2 == 0)
                continue;
            sum = fixed_add(sum, next->square);
            if (kept < N) {
                high->at[kept] = (int32_t)next->high;
                low->at[kept] = (int32_t)next->low;
            }
            if (++kept == wanted)
                return sum;
        }
        for (unsigned at = 0; at < CARRIED_BYTES; at++)
            bytes[at] = bytes[SHAKE256_RATE + at];
        shake256_squeezeblocks(block, 1, &stream);
    }
}
