/* SPDX-License-Identifier: MIT */
/* ySampler: three bytes give one of the 2B + 2 values from -B to B + 1, and the last is dropped. */
#include "crypto_declassify.h"
#include "pack.h"
#include "pqrig_bounds.h"
#include "sample.h"
#include "xof.h"

static int32_t candidate(const uint8_t bytes[3]) {
    return (int32_t)(load_24(bytes) & ((1u << Z_BITS) - 1)) - B;
}

/* Appends what is kept of at most N candidates; returns the new count. */
static unsigned append_kept(poly *y, unsigned count, const uint8_t *bytes, unsigned candidates) {
    uint8_t dropped[N] = {0};
    for (unsigned i = 0; i < candidates; i++)
        dropped[i] = (uint8_t)((uint32_t)(B - candidate(bytes + 3 * i)) >> 31);
    /* Which candidates are dropped says nothing of those that are kept. */
    crypto_declassify(dropped, candidates);

    for (unsigned i = 0; i < candidates && count < N; i++) {
        if (!dropped[i])
            y->coeffs[count++] = candidate(bytes + 3 * i);
    }
    return count;
}

void sample_y(poly *y, const uint8_t seed[SEED_BYTES], unsigned nonce) {
    uint8_t bytes[3 * N];
    cxof(bytes, sizeof bytes, stream_tag(nonce, 0), seed, SEED_BYTES);
    unsigned count = append_kept(y, 0, bytes, N);
    for (unsigned index = 1; count < N; index++) {
        cxof(bytes, Y_REFILL_BYTES, stream_tag(nonce, index), seed, SEED_BYTES);
        count = append_kept(y, count, bytes, Y_REFILL_BYTES / 3);
    }
    PQRIG_ASSERT_ABS_LE(y->coeffs, N, B);
}
