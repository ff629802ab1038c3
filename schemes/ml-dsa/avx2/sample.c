/* SPDX-License-Identifier: MIT */
#include "sample.h"

#include "crypto_declassify.h"
#include "encode.h"
#include "pqrig_bounds.h"
#include "pqrig_byte_order.h"
#include "xof.h"

#define CANDIDATE_BYTES 3
#define A_BLOCKS        5 /* the fewest that hold N candidates */
#define MASK_BLOCKS     ((ENCODED(Z_BITS) + SHAKE256_RATE - 1) / SHAKE256_RATE)

/* RejNTTPoly on the candidates from `in` to `end`, which has SQUEEZE_SLACK behind it. Returns the
 * new count. One candidate in a thousand is rejected, so nearly every vector is kept whole. */
static unsigned keep_below_q(poly *a_hat, unsigned count, const uint8_t *in, const uint8_t *end) {
    const vector spread = _mm256_setr_epi8(0, 1, 2, -1, 3, 4, 5, -1, 6, 7, 8, -1, 9, 10, 11, -1, 0,
                                           1, 2, -1, 3, 4, 5, -1, 6, 7, 8, -1, 9, 10, 11, -1);
    while (count <= N - LANES && end - in >= LANES * CANDIDATE_BYTES) {
        const vector bytes =
            _mm256_loadu2_m128i((const __m128i *)(in + 4 * CANDIDATE_BYTES), (const __m128i *)in);
        const vector z = _mm256_and_si256(_mm256_shuffle_epi8(bytes, spread), splat(0x7fffff));
        _mm256_storeu_si256((vector *)&a_hat->at[count], z);
        const unsigned rejected = sign_bits(_mm256_cmpgt_epi32(z, splat(Q - 1)));
        if (__builtin_expect(rejected == 0, 1)) {
            count += LANES;
            in += LANES * CANDIDATE_BYTES;
        } else { /* start again behind the first reject */
            count += __builtin_ctz(rejected);
            in += (__builtin_ctz(rejected) + 1) * CANDIDATE_BYTES;
        }
    }
    for (; count < N && in < end; in += CANDIDATE_BYTES) {
        a_hat->at[count] = load_le32(in) & 0x7fffff;
        count += a_hat->at[count] < Q;
    }
    return count;
}

void expand_a(poly a_hat[WAYS], const uint8_t *rho, unsigned first) {
    unsigned suffixes[WAYS], counts[WAYS] = {0};
    for (unsigned way = 0; way < WAYS; way++) {
        const unsigned row = (first + way) * (0x10000 / L + 1) >> 16; /* divides by L */
        suffixes[way] = row << 8 | (first + way - L * row);
    }
    keccakx4_state state;
    start_streams(&state, SHAKE128_RATE, rho, SEED_BYTES, suffixes);

    _Alignas(32) uint8_t bytes[WAYS][A_BLOCKS * SHAKE128_RATE + SQUEEZE_SLACK];
    for (unsigned blocks = A_BLOCKS, total = 0; total < WAYS * N; blocks = 1) {
        for (unsigned block = 0; block < blocks; block++)
            squeeze_block((uint8_t *)bytes + block * SHAKE128_RATE, sizeof *bytes, &state,
                          SHAKE128_RATE);
        total = 0;
        for (unsigned way = 0; way < WAYS; way++) {
            const uint8_t *in = bytes[way];
            counts[way] = keep_below_q(&a_hat[way], counts[way], in, in + blocks * SHAKE128_RATE);
            total += counts[way];
        }
    }
    PQRIG_ASSERT_RANGE((const int32_t *)a_hat, WAYS * N, 0, Q - 1);
}

#define BLOCK_WORDS (SHAKE256_RATE / 8)
#define EACH_HALF   UINT64_C(0x1111111111111111) /* bit 0 of each half byte */

/* CoeffFromHalfByte's test on sixteen at once: bit 0 of each half byte that it accepts. */
static inline uint64_t accepted_halves(uint64_t b) {
    const uint64_t low_three = ETA == 2 ? b & b >> 1 & b >> 2 : b | b >> 1 | b >> 2;
    return ~(b >> 3 & low_three) & EACH_HALF; /* it rejects 15, or all above 8 */
}

/* Appends a coefficient for each accepted half byte of a block, and scribbles on the next 16. */
static unsigned keep_bounded(int8_t *s, unsigned count, const uint64_t block[BLOCK_WORDS]) {
    uint64_t accepted[BLOCK_WORDS];
    for (unsigned i = 0; i < BLOCK_WORDS; i++)
        accepted[i] = accepted_halves(block[i]);
    crypto_declassify(accepted, sizeof accepted); /* says nothing of the values that are kept */

    const __m128i coefficients =
        ETA == 2 ? _mm_setr_epi8(2, 1, 0, -1, -2, 2, 1, 0, -1, -2, 2, 1, 0, -1, -2, 0)
                 : _mm_setr_epi8(4, 3, 2, 1, 0, -1, -2, -3, -4, 0, 0, 0, 0, 0, 0, 0);
    for (unsigned i = 0; i < BLOCK_WORDS && count < N; i++) {
        /* Where PEXT's time varies, it goes by the mask, which is public. */
        const __m128i kept = _mm_cvtsi64_si128(__builtin_ia32_pext_di(block[i], 15 * accepted[i]));
        const __m128i halves =
            _mm_and_si128(_mm_unpacklo_epi8(kept, _mm_srli_epi64(kept, 4)), _mm_set1_epi8(15));
        _mm_storeu_si128((__m128i *)(s + count), _mm_shuffle_epi8(coefficients, halves));
        count += __builtin_popcountll(accepted[i]);
    }
    return count;
}

void expand_s(poly s[WAYS], const uint8_t *rho_prime, unsigned first) {
    keccakx4_state state;
    start_secret_streams(&state, rho_prime, first);

    int8_t bytes[WAYS][N + 16];
    unsigned counts[WAYS] = {0};
    for (bool done = false; !done;) {
        uint64_t blocks[WAYS][BLOCK_WORDS + SQUEEZE_SLACK / 8];
        squeeze_block((uint8_t *)blocks, sizeof *blocks, &state, SHAKE256_RATE);
        done = true;
        for (unsigned way = 0; way < WAYS; way++) {
            counts[way] = keep_bounded(bytes[way], counts[way], blocks[way]);
            done &= counts[way] >= N;
        }
    }
    for (unsigned way = 0; way < WAYS; way++)
        for (unsigned i = 0; i < VECTORS; i++)
            store(&s[way], i, widen_bytes(&bytes[way][LANES * i]));
    PQRIG_ASSERT_ABS_LE((const int32_t *)s, WAYS * N, ETA);
}

void expand_mask(poly y[WAYS], const uint8_t *mask_seed, unsigned first) {
    keccakx4_state state;
    start_secret_streams(&state, mask_seed, first);

    _Alignas(32) uint8_t bytes[WAYS][MASK_BLOCKS * SHAKE256_RATE + SQUEEZE_SLACK];
    for (unsigned block = 0; block < MASK_BLOCKS; block++)
        squeeze_block((uint8_t *)bytes + block * SHAKE256_RATE, sizeof *bytes, &state,
                      SHAKE256_RATE);
    for (unsigned way = 0; way < WAYS; way++)
        decode_z(&y[way], bytes[way]);
}
