/* SPDX-License-Identifier: MIT */
/* Compressed verification. The compression key is a secret R x c matrix P, and the verification key
 * is P on top of M P. Both are kept by columns, so that each equation is one dot product. */
#include <string.h>

#include "api.h"
#include "packed.h"
#include "pqrig_bounds.h"
#include "pqrig_ct.h"
#include "pqrig_wipe.h"
#include "products.h"
#include "public_key.h"
#include "randombytes.h"
#include "signature.h"
#include "stream.h"
#include "verify.h"

#define DOMAIN       "WaveCK"
#define DOMAIN_BYTES (sizeof DOMAIN - 1)

static bool is_allowed(size_t columns) {
    return columns > 0 && columns <= WAVE_MOST_COLUMNS;
}

static uint32_t draw_five_digits(stream *coins) {
    for (;;) {
        const uint32_t byte = draw_byte(coins);
        /* That a byte is dropped says nothing of those that are kept. */
        if (pqrig_declassify_nonzero((byte - PACKED_LIMIT) >> 31))
            return byte;
    }
}

int wave_ckeygen_from_seed(trits *ck, const uint8_t seed[SEED_BYTES], size_t columns) {
    if (!is_allowed(columns))
        return -1;
    uint8_t input[DOMAIN_BYTES + SEED_BYTES] = DOMAIN;
    stream coins;
    memcpy(input + DOMAIN_BYTES, seed, SEED_BYTES);
    stream_start(&coins, input, sizeof input);
    memset(ck, 0, WAVE_COMPRESSION_KEY_BYTES(columns));
    uint32_t digits = 0;
    unsigned left = 0;
    for (size_t row = 0; row < R; row++) {
        for (size_t column = 0; column < columns; column++, left--) {
            if (left == 0)
                digits = draw_five_digits(&coins), left = 5;
            PQRIG_ASSERT(digits < 512);
            const uint32_t third = digits * 171 >> 9; /* exact below 512 */
            put_trit(ck + column * WORDS(R), row, digits - 3 * third);
            digits = third;
        }
    }
    PQRIG_WIPE(input);
    PQRIG_WIPE(coins);
    return 0;
}

int wave_ckeygen(trits *ck, size_t columns) {
    uint8_t seed[SEED_BYTES];
    const int failed = randombytes(seed, sizeof seed) || wave_ckeygen_from_seed(ck, seed, columns);
    PQRIG_WIPE(seed);
    return -failed;
}

int wave_vkeygen(trits *vk, const trits *ck, const uint8_t *pk, size_t columns) {
    if (!is_allowed(columns))
        return -1;
    memset(vk, 0, WAVE_VERIFICATION_KEY_BYTES(columns));
    for (size_t column = 0; column < columns; column++)
        memcpy(vk + column * WORDS(N), ck + column * WORDS(R), WORDS(R) * sizeof *ck);
    trits row[ROOM(R)];
    uint8_t products[WAVE_MOST_COLUMNS];
    size_t done = 0;
    for (; done < K && read_key_row(row, pk, done); done++) {
        dot_rows(products, row, ck, columns, WORDS(R), WORDS(R));
        for (size_t column = 0; column < columns; column++)
            put_trit(vk + column * WORDS(N), R + done, products[column]);
    }
    PQRIG_WIPE(products);
    if (done == K && key_padding_is_zero(pk))
        return 0;
    /* Zeros would accept any word of the right weight. A pair that is no trit accepts none. */
    pqrig_wipe(vk, WAVE_VERIFICATION_KEY_BYTES(columns));
    vk->hi = 1;
    return -1;
}

bool accepts_compressed(trits h[WORDS(R)], trits e[ROOM(N)], const trits *vk, size_t columns) {
    if (!is_allowed(columns) || weight_of(e, WORDS(N)) != WEIGHT)
        return false;
    trits s[ROOM(K)];
    copy_range(s, e, R, N);
    hat(s, K);
    for (size_t i = 0; i < WORDS(R); i++)
        h[i] = subtract(h[i], window(e, 64 * i, R));
    e[WORDS(R)] = ZERO_TRITS;
    memcpy(e, h, WORDS(R) * sizeof *h);
    append_range(e, R, s, 0, K);

    uint8_t products[WAVE_MOST_COLUMNS];
    uint32_t any = vk->hi & ~vk->lo & 1; /* the mark of a failed vkeygen */
    dot_rows(products, e, vk, columns, WORDS(N), WORDS(N));
    for (size_t column = 0; column < columns; column++)
        any |= products[column];
    PQRIG_WIPE(products);
    /* The verdict is the result. One on a single column would let the key be learnt by columns. */
    return !pqrig_declassify_nonzero(any);
}

int wave_cverify(const uint8_t *sig, size_t siglen, const uint8_t *m, size_t mlen, const trits *vk,
                 size_t columns) {
    trits e[ROOM(N)], h[ROOM(R)];
    if (!read_detached(e, N, h, sig, siglen, m, mlen))
        return -1;
    return accepts_compressed(h, e, vk, columns) ? 0 : -1;
}
