/* SPDX-License-Identifier: MIT */
#include "gauss.h"

#include "candidates.h"
#include "crypto_declassify.h"

void ball_start(ball_sampler *sampler, const uint8_t seed[LONG_SEED_BYTES]) {
    memcpy(sampler->seed, seed, LONG_SEED_BYTES);
    sampler->nonce = 0;
}

/* Runs the next four streams, the first of which is for polynomial `first`. */
static void run_streams(ball_sampler *sampler, unsigned first) {
    keccakx4_state streams;
    open_streams(&streams, SHAKE256_RATE, sampler->seed, LONG_SEED_BYTES,
                 consecutive_nonces(sampler->nonce));
    keccakx4_permute(&streams);
    memcpy(sampler->signs, streams.lanes, sizeof sampler->signs);

    i64x4 wanted = {0}, kept = {0};
    for (unsigned way = 0, i = first; way < WAYS; way++, i = i + 1 < DIMENSION ? i + 1 : 0)
        wanted[way] = gaussians_wanted(i);

    u64x4 carried = {0}, square_low = {0}, square_high = {0};
    for (unsigned start = SIGN_CANDIDATES;; start = 0) {
        candidates tried;
        try_candidates(&tried, &streams, &carried);
        crypto_declassify(tried.accepted, sizeof tried.accepted); /* independent of those kept */

        i64x4 place[CANDIDATES];
        UNROLLED for (unsigned i = 0; i < CANDIDATES; i++) {
            const i64x4 taken = tried.accepted[i] & (kept < wanted) & -(int64_t)(i >= start);
            square_low += tried.square_low[i] & (u64x4)taken;
            square_high += tried.square_high[i] & (u64x4)taken;
            place[i] = kept;
            kept -= taken;
        }
        /* What is not taken is stored too, and then overwritten. */
        for (unsigned i = 0; i < CANDIDATES; i++) {
            UNROLLED for (unsigned way = 0; way < WAYS; way++) {
                sampler->magnitude[way][place[i][way]] = tried.magnitude[i][way];
            }
        }
        if (_mm256_movemask_epi8((__m256i)(kept < wanted)) == 0)
            break;
        carried = stream_word(&streams, SHAKE256_RATE / 8 - 1);
        keccakx4_permute(&streams);
    }
    sampler->square_low = square_low;
    sampler->square_high = square_high;
}

fixed sample_gaussians(poly *high, poly *low, uint8_t signs[SIGN_BYTES], ball_sampler *sampler,
                       unsigned i) {
    const unsigned way = sampler->nonce % WAYS;
    if (way == 0)
        run_streams(sampler, i);
    sampler->nonce++;

    for (unsigned n = 0; n < N; n++) {
        low->at[n] = (int32_t)sampler->magnitude[way][n];
        high->at[n] = (int32_t)(sampler->magnitude[way][n] >> 32);
    }
    for (unsigned word = 0; word < SIGN_BYTES / 8; word++) {
        const uint64_t bits = sampler->signs[word][way];
        memcpy(signs + 8 * word, &bits, 8);
    }
    return fixed_product(fixed_from_bits(sampler->square_high[way]),
                         fixed_from_bits(1 << SQUARE_SPLIT),
                         fixed_from_bits(sampler->square_low[way]), 0);
}
