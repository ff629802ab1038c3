/* SPDX-License-Identifier: MIT */
/* Signatures, and the keys that fit them. */
#include <stdlib.h>
#include <string.h>

#include "cases.h"
#include "hash.h"
#include "randombytes.h"

uint32_t draw_below(uint32_t bound) {
    uint32_t number;
    randombytes((uint8_t *)&number, sizeof number);
    return number % bound;
}

void draw_sample(sample *x, size_t mlen) {
    *x = (sample){.mlen = mlen};
    randombytes(x->sm + LENGTH_BYTES, SALT_BYTES + mlen);
    if (mlen == 1) /* a zero would also be what an output holds that was never written */
        x->sm[PREFIX_BYTES] |= 1;
    subtract_from_hash(x->h, x->sm + LENGTH_BYTES, x->sm + PREFIX_BYTES, mlen);
    for (size_t i = 0; i < N; i++) {
        const int32_t magnitude = 1 + (int32_t)draw_below((1 << LOW_BITS) - 1);
        x->s[i] = draw_below(2) ? -magnitude : magnitude;
    }
}

size_t code_bits(const sample *x) {
    size_t bits = 0;
    for (size_t i = 0; i < N; i++)
        bits += 2 + LOW_BITS + (size_t)(abs(x->s[i]) >> LOW_BITS);
    return bits;
}

void write_code(sample *x) {
    const size_t tail_bytes = 1 + (code_bits(x) + 7) / 8;
    CASE_REQUIRE(PREFIX_BYTES + tail_bytes <= SIG_BYTES);
    x->smlen = PREFIX_BYTES + x->mlen + tail_bytes;
    x->sm[0] = (uint8_t)(tail_bytes >> 8);
    x->sm[1] = (uint8_t)tail_bytes;
    uint8_t *tail = x->sm + PREFIX_BYTES + x->mlen;
    tail[0] = HEADER;
    for (size_t i = 0, at = 8; i < N; i++) {
        const int magnitude = abs(x->s[i]), zeros = magnitude >> LOW_BITS;
        const int head = (x->s[i] < 0) << LOW_BITS | magnitude % (1 << LOW_BITS);
        const int codeword = head << (zeros + 1) | 1;
        for (int bit = 1 + LOW_BITS + zeros; bit >= 0; bit--, at++)
            tail[at / 8] |= (uint8_t)((codeword >> bit & 1) << (7 - at % 8));
    }
}

void give_sample(const sample *x) {
    case_value("m", x->sm + PREFIX_BYTES, x->mlen);
    case_value("sm", x->sm, x->smlen);
}

uint32_t inverse_modulo(uint32_t x, uint32_t p) {
    CASE_REQUIRE(x % p != 0);
    uint64_t power = 1;
    for (int bit = 31; bit >= 0; bit--)
        power = power * power % p * ((p - 2) >> bit & 1 ? x : 1) % p;
    return (uint32_t)power;
}

static uint32_t residue(int64_t x, uint32_t p) {
    return (uint32_t)((x % p + p) % p);
}

/* Gauss-Jordan elimination. The coordinates are as good as random, so no pivot is zero. */
void solve_for_key(uint32_t v[PK_ROW_WORDS], uint32_t p, size_t index, const sample *samples,
                   size_t count) {
    uint32_t system[MAX_SAMPLES][MAX_SAMPLES + 1];
    for (size_t row = 0; row < count; row++) {
        const sample *x = &samples[row];
        int64_t right = (int64_t)x->excess[index] + x->s[N - 1];
        for (size_t i = 0; i < count; i++)
            system[row][i] = residue(x->s[i] - x->h[i], p);
        for (size_t i = count; i < N - 1; i++)
            right -= (int64_t)(x->s[i] - x->h[i]) * v[i];
        system[row][count] = residue(right, p);
    }
    for (size_t pivot = 0; pivot < count; pivot++) {
        const uint64_t inverse = inverse_modulo(system[pivot][pivot], p);
        for (size_t i = pivot; i <= count; i++)
            system[pivot][i] = (uint32_t)(system[pivot][i] * inverse % p);
        for (size_t row = 0; row < count; row++) {
            const uint64_t factor = row == pivot ? 0 : p - system[row][pivot];
            for (size_t i = pivot; i <= count; i++)
                system[row][i] = (uint32_t)((system[row][i] + factor * system[pivot][i]) % p);
        }
    }
    for (size_t i = 0; i < count; i++)
        v[i] = system[i][count];
}
