/* SPDX-License-Identifier: MIT */
#include "sample.h"

#include "crypto_declassify.h"
#include "pqrig_bounds.h"
#include "pqrig_byte_order.h"
#include "runs.h"

/* In rejection.S and encode.S. */
int32_t *keep_below_q(int32_t *out, const uint8_t *in, const uint8_t *end);
int32_t *keep_bounded(int32_t *out, const uint32_t *in, const uint32_t *accepted, unsigned words);
void decode_z_run(int32_t *z, const uint8_t *in, unsigned count);

void sample_matrix_run(int32_t *run, unsigned count, shake128incctx *g) {
    PQRIG_ASSERT(count % RUN_STEP == 0);
    uint8_t *end = (uint8_t *)(run + count), *bytes = end - 3 * count;
    shake128_inc_squeeze(bytes, 3 * count, g);
    /* One candidate in a thousand is rejected. */
    for (int32_t *next = keep_below_q(run, bytes, end); next < run + count;) {
        uint8_t candidate[4] = {0};
        shake128_inc_squeeze(candidate, 3, g);
        *next = load_le32(candidate) & ((1 << Q_BITS) - 1);
        next += *next < Q;
    }
}

void expand_a(poly *a_hat, const uint8_t rho[SEED_BYTES], unsigned row, unsigned column) {
    shake128incctx g;
    start_matrix_stream(&g, rho, row, column);
    sample_matrix_run(a_hat->at, N, &g);
    PQRIG_ASSERT_RANGE(a_hat->at, N, 0, Q - 1);
}

void sample_mask_run(int32_t *run, unsigned count, shake256incctx *h) {
    PQRIG_ASSERT(count % RUN_STEP == 0);
    const unsigned length = count / 8 * Z_BITS;
    uint8_t *bytes = (uint8_t *)(run + count) - length;
    shake256_inc_squeeze(bytes, length, h);
    decode_z_run(run, bytes, count);
    PQRIG_ASSERT_RANGE(run, count, 1 - GAMMA1, GAMMA1);
}

void expand_mask(poly *y, const uint8_t mask_seed[DIGEST_BYTES], unsigned index) {
    shake256incctx h;
    start_secret_stream(&h, mask_seed, index);
    sample_mask_run(y->at, N, &h);
}

#define HALVES    8  /* half bytes in a word */
#define MAX_WORDS 16 /* taken at a time */

/* Returns the end of the coefficients that the next words give. */
static int32_t *sample_bounded(int32_t *out, unsigned words, shake256incctx *h) {
    uint32_t halves[MAX_WORDS], accepted[MAX_WORDS];
    shake256_inc_squeeze((uint8_t *)halves, 4 * words, h);
    /* A half byte with its top bit set is rejected if all of the others are (15), or any is (9 and
     * up). Adding to those three carries into the top bit just then. */
    const uint32_t carry_in = ETA == 2 ? 0x11111111 : 0x77777777;
    for (unsigned i = 0; i < words; i++)
        accepted[i] = ~(halves[i] & ((halves[i] & 0x77777777) + carry_in)) & 0x88888888;
    crypto_declassify(accepted, 4 * words); /* says nothing of the values that are kept */
    return keep_bounded(out, halves, accepted, words);
}

void expand_s(poly *s, const uint8_t rho_prime[DIGEST_BYTES], unsigned index) {
    shake256incctx h;
    start_secret_stream(&h, rho_prime, index);
    int32_t *next = s->at, *const end = s->at + N;
    for (unsigned words; (words = (unsigned)(end - next) / HALVES) > 0;)
        next = sample_bounded(next, words < MAX_WORDS ? words : MAX_WORDS, &h);
    while (next < end) {
        int32_t last[HALVES];
        const int32_t *kept_end = sample_bounded(last, 1, &h);
        for (const int32_t *kept = last; kept < kept_end && next < end;)
            *next++ = *kept++;
    }
    PQRIG_ASSERT_ABS_LE(s->at, N, ETA);
}
