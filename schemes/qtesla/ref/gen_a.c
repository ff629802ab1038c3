/* SPDX-License-Identifier: MIT */
/* GenA: rejection sampling on public data. */
#include "fips202.h"
#include "pack.h"
#include "pqrig_bounds.h"
#include "sample.h"

/* Appends the words that are below Q once cut to Q_BITS bits; returns the new count. */
static unsigned append_uniform(poly a_hat[K], unsigned count, const uint8_t *bytes,
                               unsigned length) {
    for (unsigned i = 0; i < length && count < K * N; i += 4) {
        const uint32_t candidate = load_32(bytes + i) & ((1u << Q_BITS) - 1);
        a_hat[count / N].coeffs[count % N] = (int32_t)candidate;
        count += candidate < Q;
    }
    return count;
}

void gen_a(poly a_hat[K], const uint8_t seed[SEED_BYTES]) {
    uint8_t block[SHAKE128_RATE];
    shake128ctx first_stream;
    unsigned count = 0;

    cshake128_simple_absorb(&first_stream, 0, seed, SEED_BYTES);
    for (unsigned i = 0; i < GEN_A_BLOCKS; i++) {
        cshake128_simple_squeezeblocks(block, 1, &first_stream);
        count = append_uniform(a_hat, count, block, sizeof block);
    }
    /* That is never enough: about 47 (p-I) or 132 (p-III) short streams follow. */
    for (uint16_t tag = 1; count < K * N; tag++) {
        cshake128_simple(block, GEN_A_REFILL_BYTES, tag, seed, SEED_BYTES);
        count = append_uniform(a_hat, count, block, GEN_A_REFILL_BYTES);
    }
    PQRIG_ASSERT_RANGE((const int32_t *)a_hat, K * N, 0, Q - 1);
}
