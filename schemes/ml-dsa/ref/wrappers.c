/* SPDX-License-Identifier: MIT */
/* Signed messages and the empty context, on top of detached signatures with a context. */
#include <string.h>

#include "api.h"

int crypto_sign_ctx(uint8_t *sm, size_t *smlen, const uint8_t *m, size_t mlen, const uint8_t *ctx,
                    size_t ctxlen, const uint8_t *sk) {
    uint8_t *body = sm + CRYPTO_BYTES;
    if (mlen > 0)
        memmove(body, m, mlen);
    const int status = crypto_sign_signature_ctx(sm, smlen, body, mlen, ctx, ctxlen, sk);
    if (status == 0)
        *smlen += mlen;
    return status;
}

int crypto_sign_open_ctx(uint8_t *m, size_t *mlen, const uint8_t *sm, size_t smlen,
                         const uint8_t *ctx, size_t ctxlen, const uint8_t *pk) {
    *mlen = 0;
    if (smlen < CRYPTO_BYTES)
        return -1;
    const uint8_t *body = sm + CRYPTO_BYTES;
    const size_t body_bytes = smlen - CRYPTO_BYTES;
    const int status = crypto_sign_verify_ctx(sm, CRYPTO_BYTES, body, body_bytes, ctx, ctxlen, pk);
    if (status == 0 && body_bytes > 0) {
        memmove(m, body, body_bytes);
        *mlen = body_bytes;
    }
    return status;
}

int crypto_sign_signature(uint8_t *sig, size_t *siglen, const uint8_t *m, size_t mlen,
                          const uint8_t *sk) {
    return crypto_sign_signature_ctx(sig, siglen, m, mlen, NULL, 0, sk);
}

int crypto_sign_verify(const uint8_t *sig, size_t siglen, const uint8_t *m, size_t mlen,
                       const uint8_t *pk) {
    return crypto_sign_verify_ctx(sig, siglen, m, mlen, NULL, 0, pk);
}

int crypto_sign(uint8_t *sm, size_t *smlen, const uint8_t *m, size_t mlen, const uint8_t *sk) {
    return crypto_sign_ctx(sm, smlen, m, mlen, NULL, 0, sk);
}

int crypto_sign_open(uint8_t *m, size_t *mlen, const uint8_t *sm, size_t smlen, const uint8_t *pk) {
    return crypto_sign_open_ctx(m, mlen, sm, smlen, NULL, 0, pk);
}
