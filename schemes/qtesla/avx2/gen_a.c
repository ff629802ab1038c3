/* SPDX-License-Identifier: MIT */
/* GenA: rejection sampling on public data, in the buffer that the streams were written to. */
#include "keccakf1600x4.h"
#include "pqrig_bounds.h"
#include "sample.h"
#include "vector.h"
#include "vector_tables.h"

_Static_assert(sizeof(public_polys) >= sizeof(poly[K]) + sizeof(u32x8), "room for a last store");

/* Appends the words that are below Q once cut to Q_BITS bits, and returns the new count. The
 * length is a multiple of 32. Writing never overtakes reading, so `bytes` may be a's own. */
static size_t append_uniform(public_polys *a, size_t count, const uint8_t *bytes, size_t length) {
    for (size_t i = 0; i < length && count < K * N; i += sizeof(u32x8)) {
        const u32x8 candidates = load_unaligned(bytes + i) & ((1u << Q_BITS) - 1);
        const unsigned kept = top_bits((i32x8)candidates - Q);
        const u32x8 positions = broadcast(set_bit_positions[kept]) >> 4 * LANE_NUMBERS;
        store_unaligned(a->streams + 4 * count, permute(candidates, positions));
        count += (size_t)__builtin_popcount(kept);
    }
    return count;
}

/* Jobs for `count` short streams, end to end in `out`. */
static void refill_jobs(shake_job *jobs, unsigned count, uint8_t *out, const uint8_t *seed,
                        unsigned first_tag) {
    for (unsigned i = 0; i < count; i++, out += GEN_A_REFILL_BYTES) {
        const uint16_t tag = (uint16_t)(first_tag + i);
        jobs[i] = (shake_job){out, GEN_A_REFILL_BYTES, seed, SEED_BYTES, SHAKE128_RATE, tag};
    }
}

void gen_a(public_polys *a, const uint8_t seed[SEED_BYTES], const shake_job *extra_jobs,
           unsigned extra_count) {
    PQRIG_ASSERT(extra_count <= GEN_A_MAX_EXTRA_JOBS);
    const size_t long_bytes = GEN_A_BLOCKS * SHAKE128_RATE;
    shake_job jobs[1 + GEN_A_MAX_EXTRA_JOBS + GEN_A_REFILLS];
    jobs[0] = (shake_job){a->streams, long_bytes, seed, SEED_BYTES, SHAKE128_RATE, 0};
    for (unsigned i = 0; i < extra_count; i++)
        jobs[1 + i] = extra_jobs[i];
    refill_jobs(jobs + 1 + extra_count, GEN_A_REFILLS, a->streams + long_bytes, seed, 1);
    shake_batch(jobs, 1 + extra_count + GEN_A_REFILLS);
    size_t count = append_uniform(a, 0, a->streams, sizeof a->streams);

    for (unsigned tag = 1 + GEN_A_REFILLS; count < K * N; tag += KECCAK_WAYS) {
        uint8_t more[KECCAK_WAYS * GEN_A_REFILL_BYTES];
        refill_jobs(jobs, KECCAK_WAYS, more, seed, tag);
        shake_batch(jobs, KECCAK_WAYS);
        count = append_uniform(a, count, more, sizeof more);
    }
    for (unsigned i = 0; i < K; i++)
        poly_to_lane_order(&a->a_hat[i]);
    PQRIG_ASSERT_RANGE((const int32_t *)a->a_hat, K * N, 0, Q - 1);
}
