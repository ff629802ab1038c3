/* SPDX-License-Identifier: MIT */
#include "signature.h"

#include <string.h>

#include "codes.h"
#include "hash.h"

#if FORMAT_2023
#define encode_vector encode_2023
#define decode_vector decode_2023
#define CODE_START    0
#else
#define encode_vector encode_3tmr
#define decode_vector decode_3tmr
#define CODE_START    SALT_BYTES
#endif

size_t write_signature(uint8_t *out, size_t capacity, const uint8_t salt[SALT_BYTES],
                       const trits *v, size_t count) {
    const size_t coded = encode_vector(out + CODE_START, capacity - SALT_BYTES, v, count);
    if (coded == 0)
        return 0;
    memcpy(FORMAT_2023 ? out + coded : out, salt, SALT_BYTES);
    return coded + SALT_BYTES;
}

size_t read_signature(trits *v, size_t count, const uint8_t **salt, const uint8_t *in,
                      size_t length) {
    if (length < SALT_BYTES)
        return 0;
    const size_t coded = decode_vector(v, count, in + CODE_START, length - SALT_BYTES);
    *salt = FORMAT_2023 ? in + coded : in;
    return coded ? coded + SALT_BYTES : 0;
}

bool read_detached(trits *v, size_t count, trits h[ROOM(R)], const uint8_t *sig, size_t siglen,
                   const uint8_t *m, size_t mlen) {
    const uint8_t *salt;
    const size_t length = read_signature(v, count, &salt, sig, siglen);
    if (length == 0 || length != siglen)
        return false;
    hash_message(h, salt, m, mlen);
    return true;
}
