/* SPDX-License-Identifier: MIT */
/* Defines crypto_sign and crypto_sign_open, where a signed message is a detached signature of
 * exactly CRYPTO_BYTES bytes and then the message. m and sm may overlap.
 *
 * Include it in one C file, after api.h. It is a header so that this code is counted as the
 * scheme's, and not as the hash library's. */
#ifndef PQRIG_SIGNED_MESSAGE_H
#define PQRIG_SIGNED_MESSAGE_H

#include <stdint.h>
#include <string.h>

int crypto_sign(uint8_t *sm, size_t *smlen, const uint8_t *m, size_t mlen, const uint8_t *sk) {
    if (mlen > 0)
        memmove(sm + CRYPTO_BYTES, m, mlen);
    if (crypto_sign_signature(sm, smlen, sm + CRYPTO_BYTES, mlen, sk) != 0)
        return -1;
    *smlen += mlen;
    return 0;
}

int crypto_sign_open(uint8_t *m, size_t *mlen, const uint8_t *sm, size_t smlen, const uint8_t *pk) {
    *mlen = 0;
    if (smlen < CRYPTO_BYTES)
        return -1;
    const size_t length = smlen - CRYPTO_BYTES;
    if (crypto_sign_verify(sm, CRYPTO_BYTES, sm + CRYPTO_BYTES, length, pk) != 0)
        return -1;
    if (length > 0)
        memmove(m, sm + CRYPTO_BYTES, length);
    *mlen = length;
    return 0;
}

#endif
