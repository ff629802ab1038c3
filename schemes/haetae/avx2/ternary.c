/* SPDX-License-Identifier: MIT */
#include "crypto_declassify.h"
#include "pqrig_bounds.h"
#include "sample.h"
#include "streams.h"

#define STEP_BYTES 3 /* their digits fill 15 of the 16 lanes */
#define STEPS      ((TRIT_BYTES + STEP_BYTES - 1) / STEP_BYTES)

#define FIVE_TIMES(byte) byte, byte, byte, byte, byte
#define FRACTIONS                                                                                  \
    TRIT_FRACTION(3), TRIT_FRACTION(9), TRIT_FRACTION(27), TRIT_FRACTION(81), TRIT_FRACTION(243)

static void write_trits(short_poly *f, const uint8_t bytes[STEPS * STEP_BYTES + 1]) {
    /* For the shuffle, a byte with its top bit set selects zero. */
    const u16x16 spread = (u16x16){FIVE_TIMES(0), FIVE_TIMES(1), FIVE_TIMES(2)} | 0x8000;
    const u16x16 fractions = {FRACTIONS, FRACTIONS, FRACTIONS};
    int8_t trits[STEPS * STEP_BYTES * TRITS_PER_BYTE + 1];
    for (unsigned step = 0; step < STEPS; step++) {
        int32_t word;
        memcpy(&word, bytes + STEP_BYTES * step, sizeof word);
        const u16x16 byte = (u16x16)_mm256_shuffle_epi8((__m256i)splat(word), (__m256i)spread);
        const u16x16 fraction = byte * fractions + TRIT_FRACTION(3);
        const __m256i trit =
            (__m256i)((i16x16)_mm256_mulhi_epu16((__m256i)fraction, _mm256_set1_epi16(3)) - 1);
        _mm_storeu_si128(
            (__m128i *)(trits + STEP_BYTES * TRITS_PER_BYTE * step),
            _mm_packs_epi16(_mm256_castsi256_si128(trit), _mm256_extracti128_si256(trit, 1)));
    }
    memcpy(f->at, trits, N);
}

static void sample_together(short_poly f[], unsigned ways, const uint8_t sigma[LONG_SEED_BYTES],
                            unsigned nonce) {
    uint8_t bytes[WAYS][TRIT_BYTES + 8] = {0};
    unsigned length[WAYS] = {0};
    keccakx4_state streams;
    open_streams(&streams, SHAKE256_RATE, sigma, LONG_SEED_BYTES, consecutive_nonces(nonce));
    for (int wanting = 1; wanting;) {
        u64x4 keep[SHAKE256_RATE / 8];
        keccakx4_permute(&streams);
        for (unsigned i = 0; i < SHAKE256_RATE / 8; i++)
            keep[i] = (u64x4)((u8x32)stream_word(&streams, i) < TRIT_BYTE_LIMIT);
        crypto_declassify(keep, sizeof keep); /* independent of the digits kept */
        wanting = 0;
        for (unsigned way = 0; way < ways; way++) {
            length[way] = append_kept(bytes[way], length[way], TRIT_BYTES, &streams, keep,
                                      SHAKE256_RATE, way);
            wanting |= length[way] < TRIT_BYTES;
        }
    }
    for (unsigned way = 0; way < ways; way++)
        write_trits(&f[way], bytes[way]);
}

void sample_ternary(short_poly s[SECRET_POLYS], const uint8_t sigma[LONG_SEED_BYTES],
                    uint16_t nonce) {
    for (unsigned i = 0; i < SECRET_POLYS; i += WAYS)
        sample_together(s + i, SECRET_POLYS - i < WAYS ? SECRET_POLYS - i : WAYS, sigma, nonce + i);
    PQRIG_ASSERT_ABS_LE((const int8_t *)s, SECRET_POLYS * N, 1);
}
