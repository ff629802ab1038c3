/* SPDX-License-Identifier: MIT */
#include "encoding.h"

#include <string.h>

#include "pqrig_bounds.h"
#include "rice.h"

/* q00[0] is larger than the rest. This many of its low bits follow the code of q00, and q01 starts
 * at the next byte. */
#define EXTRA_BITS (16 - Q00_BITS)

/* Keeps the extra bits inside the key. A code of q00 that long leaves no room for q01 anyway. */
#define Q00_ROOM (PK_BYTES - 2)

/* Whether a code has a length, and only zeros follow it. */
static bool has_zero_padding(const uint8_t *in, size_t size, size_t length) {
    if (length == 0)
        return false;
    uint8_t padding = length % 8 ? in[length / 8] >> length % 8 : 0;
    for (size_t i = (length + 7) / 8; i < size; i++)
        padding |= in[i];
    return padding == 0;
}

bool encode_public_key(uint8_t pk[PK_BYTES], public_key *key) {
    PQRIG_ASSERT(key->q00[0] >= 0);
    PQRIG_ASSERT_RANGE(key->q00 + 1, N / 2 - 1, -(1 << Q00_BITS), (1 << Q00_BITS) - 1);
    PQRIG_ASSERT_RANGE(key->q01, N, -(1 << Q01_BITS), (1 << Q01_BITS) - 1);
    const int16_t constant = key->q00[0];
    key->q00[0] >>= EXTRA_BITS;
    const size_t at = rice_encode(pk, Q00_ROOM, key->q00, N / 2, Q00_LOW);
    key->q00[0] = constant;
    if (at == 0)
        return false;
    const uint32_t extra = (uint32_t)(constant & ((1 << EXTRA_BITS) - 1)) << at % 8;
    pk[at / 8] |= (uint8_t)extra;
    pk[at / 8 + 1] = (uint8_t)(extra >> 8);
    const size_t used = (at + EXTRA_BITS + 7) / 8;
    return rice_encode(pk + used, PK_BYTES - used, key->q01, N, Q01_LOW) != 0;
}

bool decode_public_key(public_key *key, const uint8_t pk[PK_BYTES]) {
    const size_t at = rice_decode(key->q00, N / 2, pk, Q00_ROOM, Q00_LOW, Q00_BITS);
    const size_t used = (at + EXTRA_BITS + 7) / 8;
    if (at == 0 || !has_zero_padding(pk, used, at + EXTRA_BITS))
        return false;
    const int32_t extra = (pk[at / 8] | pk[at / 8 + 1] << 8) >> at % 8 & ((1 << EXTRA_BITS) - 1);
    const int32_t constant = key->q00[0] * (1 << EXTRA_BITS) + extra;
    if (constant < 0 || constant > INT16_MAX) /* the code has room for [-2^16, 2^16) */
        return false;
    key->q00[0] = (int16_t)constant;
    const size_t size = PK_BYTES - used;
    return has_zero_padding(pk + used, size,
                            rice_decode(key->q01, N, pk + used, size, Q01_LOW, Q01_BITS));
}

bool encode_signature(uint8_t sig[SIG_BYTES], const uint8_t salt[SALT_BYTES], const int16_t s1[N]) {
    PQRIG_ASSERT_RANGE(s1, N, -(1 << S1_BITS), (1 << S1_BITS) - 1);
    memcpy(sig, salt, SALT_BYTES);
    return rice_encode(sig + SALT_BYTES, SIG_BYTES - SALT_BYTES, s1, N, S1_LOW) != 0;
}

bool decode_signature(int16_t s1[N], const uint8_t sig[SIG_BYTES]) {
    const uint8_t *code = sig + SALT_BYTES;
    const size_t size = SIG_BYTES - SALT_BYTES;
    return has_zero_padding(code, size, rice_decode(s1, N, code, size, S1_LOW, S1_BITS));
}
