/* SPDX-License-Identifier: MIT */
/* Signed messages, on top of detached signatures. */
#include <string.h>

#include "api.h"

int crypto_sign(uint8_t *sm, size_t *smlen, const uint8_t *m, size_t mlen, const uint8_t *sk) {
    if (mlen > 0)
        memmove(sm, m, mlen);
    const int status = crypto_sign_signature(sm + mlen, smlen, sm, mlen, sk);
    *smlen += mlen;
    return status;
}

int crypto_sign_open(uint8_t *m, size_t *mlen, const uint8_t *sm, size_t smlen, const uint8_t *pk) {
    *mlen = 0;
    if (smlen < SIG_BYTES ||
        crypto_sign_verify(sm + smlen - SIG_BYTES, SIG_BYTES, sm, smlen - SIG_BYTES, pk) != 0)
        return -1;
    *mlen = smlen - SIG_BYTES;
    if (*mlen > 0)
        memmove(m, sm, *mlen);
    return 0;
}
