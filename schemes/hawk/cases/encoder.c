/* SPDX-License-Identifier: MIT */
#include "encoder.h"

#include <string.h>

#define EXTRA_BITS (16 - Q00_BITS) /* of q00[0] */

void set_bit(code *c, size_t at) {
    CASE_REQUIRE(at < 8 * sizeof c->bytes);
    c->bytes[at / 8] |= (uint8_t)(1 << at % 8);
}

static void append_bits(code *c, int32_t value, unsigned count) {
    for (unsigned i = 0; i < count; i++, c->bits++)
        if (value >> i & 1)
            set_bit(c, c->bits);
}

static int32_t folded(int32_t value) {
    return value < 0 ? ~value : value;
}

static void append_rice(code *c, const poly *a, size_t count, unsigned low) {
    for (size_t i = 0; i < count; i++)
        append_bits(c, a->at[i] < 0, 1);
    for (size_t i = 0; i < count; i++)
        append_bits(c, folded(a->at[i]), low);
    for (size_t i = 0; i < count; i++) {
        c->bits += (size_t)(folded(a->at[i]) >> low);
        append_bits(c, 1, 1);
    }
}

size_t write_public_key(code *pk, const poly *q00, const poly *q01) {
    poly shortened = *q00;
    shortened.at[0] >>= EXTRA_BITS;
    memset(pk, 0, sizeof *pk);
    append_rice(pk, &shortened, N / 2, Q00_LOW);
    append_bits(pk, q00->at[0], EXTRA_BITS);
    const size_t gap = pk->bits;
    pk->bits += -gap % 8;
    append_rice(pk, q01, N, Q01_LOW);
    return gap;
}

void write_signature(code *sig, const uint8_t salt[SALT_BYTES], const poly *s1) {
    memset(sig, 0, sizeof *sig);
    memcpy(sig->bytes, salt, SALT_BYTES);
    sig->bits = 8 * SALT_BYTES;
    append_rice(sig, s1, N, S1_LOW);
}
