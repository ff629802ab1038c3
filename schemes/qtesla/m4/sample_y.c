/* SPDX-License-Identifier: MIT */
/* ySampler: three bytes give one of the 2B + 2 values from -B to B + 1, and the last is dropped. */
#include "crypto_declassify.h"
#include "pqrig_bounds.h"
#include "sample.h"
#include "xof.h"

#define REFILL        (Y_REFILL_BYTES / 3)
#define PADDED_REFILL ((REFILL + 3) / 4 * 4)

/* Appends the candidates that are kept, which may lie in y itself; returns the new count. */
static unsigned append_kept(poly *y, unsigned count, const int32_t *candidates, unsigned length) {
    for (unsigned i = 0; i < length && count < N; i++) {
        uint32_t dropped = (uint32_t)(B - candidates[i]) >> 31;
        /* Which candidates are dropped says nothing of those that are kept. */
        crypto_declassify(&dropped, sizeof dropped);
        if (!dropped)
            y->coeffs[count++] = candidates[i];
    }
    return count;
}

/* About one polynomial in a thousand comes here. */
OWN_FRAME static void replace_dropped(poly *y, const uint8_t seed[SEED_BYTES], unsigned nonce) {
    unsigned count = append_kept(y, 0, y->coeffs, N);
    for (unsigned index = 1; count < N; index++) {
        uint32_t words[3 * PADDED_REFILL / 4] = {0};
        int32_t candidates[PADDED_REFILL];
        cxof((uint8_t *)words, Y_REFILL_BYTES, stream_tag(nonce, index), seed, SEED_BYTES);
        unpack_candidates(candidates, words, PADDED_REFILL);
        count = append_kept(y, count, candidates, REFILL);
    }
}

void sample_y(poly *y, const uint8_t seed[SEED_BYTES], unsigned nonce) {
    uint32_t *words = (uint32_t *)y->coeffs + N / 4;
    cxof((uint8_t *)words, 3 * N, stream_tag(nonce, 0), seed, SEED_BYTES);
    int any_dropped = unpack_candidates(y->coeffs, words, N);
    /* The OR of the bits that append_kept reveals. */
    crypto_declassify(&any_dropped, sizeof any_dropped);
    if (any_dropped)
        replace_dropped(y, seed, nonce);
    PQRIG_ASSERT_ABS_LE(y->coeffs, N, B);
}
