/* SPDX-License-Identifier: MIT */
#include "crypto_declassify.h"
#include "pqrig_bounds.h"
#include "sample.h"
#include "stream.h"

static void write_trits(int8_t out[TRITS_PER_BYTE], uint32_t byte) {
    static const uint16_t fractions[TRITS_PER_BYTE] = {
        TRIT_FRACTION(3),  TRIT_FRACTION(9),   TRIT_FRACTION(27),
        TRIT_FRACTION(81), TRIT_FRACTION(243),
    };
    for (unsigned i = 0; i < TRITS_PER_BYTE; i++) {
        const uint16_t fraction = (uint16_t)(byte * fractions[i] + TRIT_FRACTION(3));
        out[i] = (int8_t)((3 * fraction >> 16) - 1);
    }
}

static void sample_one(short_poly *f, const uint8_t sigma[LONG_SEED_BYTES], uint16_t nonce) {
    int8_t trits[TRIT_BYTES * TRITS_PER_BYTE];
    shake256ctx stream;
    open_secret_stream(&stream, sigma, nonce);
    for (unsigned kept = 0; kept < TRIT_BYTES;) {
        uint8_t block[SHAKE256_RATE];
        shake256_squeezeblocks(block, 1, &stream);
        for (unsigned at = 0; at < sizeof block && kept < TRIT_BYTES; at++) {
            uint32_t usable = (uint32_t)(block[at] - TRIT_BYTE_LIMIT) >> 31;
            crypto_declassify(&usable, sizeof usable); /* independent of the digits kept */
            if (usable)
                write_trits(trits + TRITS_PER_BYTE * kept++, block[at]);
        }
    }
    memcpy(f->at, trits, N);
}

void sample_ternary(short_poly s[SECRET_POLYS], const uint8_t sigma[LONG_SEED_BYTES],
                    uint16_t nonce) {
    for (unsigned i = 0; i < SECRET_POLYS; i++)
        sample_one(&s[i], sigma, (uint16_t)(nonce + i));
    PQRIG_ASSERT_ABS_LE((const int8_t *)s, SECRET_POLYS * N, 1);
}
