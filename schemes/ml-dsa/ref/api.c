/* SPDX-License-Identifier: MIT */
/* ML-DSA.KeyGen, ML-DSA.Sign and ML-DSA.Verify: algorithms 1 to 3. */
#include "api.h"

#include <string.h>

#include "internal.h"
#include "pqrig_wipe.h"
#include "randombytes.h"
#include "stack_depth.h"

_Static_assert(CRYPTO_PUBLICKEYBYTES == PK_BYTES, "public key layout");
_Static_assert(CRYPTO_SECRETKEYBYTES == SK_BYTES, "secret key layout");
_Static_assert(CRYPTO_BYTES == SIG_BYTES, "signature layout");

#define MAX_CONTEXT_BYTES 255
#define PURE              0 /* the first byte of M'; HashML-DSA has 1 */

static formatted_message with_context(const uint8_t *m, size_t mlen, const uint8_t *ctx,
                                      size_t ctxlen) {
    return (formatted_message){
        .header = {PURE, (uint8_t)ctxlen},
        .header_bytes = 2,
        .context = ctx,
        .context_bytes = ctxlen,
        .body = m,
        .body_bytes = mlen,
    };
}

__attribute__((noinline)) static int
draw_and_sign(uint8_t *sig, size_t *siglen, const formatted_message *message, const uint8_t *sk) {
    uint8_t rnd[SEED_BYTES];
    *siglen = 0;
    if (message->context_bytes > MAX_CONTEXT_BYTES || !secret_key_is_in_range(sk))
        return -1;
    if (randombytes(rnd, sizeof rnd) != 0)
        return -1;
    if (!sign_internal(sig, sk, message, rnd)) {
        memset(sig, 0, SIG_BYTES);
        return -1;
    }
    *siglen = SIG_BYTES;
    return 0;
}

/* Section 3.6.3 asks that intermediate values be destroyed. */
static int sign(uint8_t *sig, size_t *siglen, const formatted_message *message, const uint8_t *sk) {
    const int status = draw_and_sign(sig, siglen, message, sk);
    pqrig_wipe_call(SIGN_STACK_BYTES);
    return status;
}

static int verify(const uint8_t *sig, size_t siglen, const formatted_message *message,
                  const uint8_t *pk) {
    if (message->context_bytes > MAX_CONTEXT_BYTES || siglen != SIG_BYTES)
        return -1;
    return verify_internal(pk, message, sig) ? 0 : -1;
}

__attribute__((noinline)) static int draw_keys(uint8_t *pk, uint8_t *sk) {
    uint8_t xi[SEED_BYTES];
    if (randombytes(xi, sizeof xi) != 0)
        return -1;
    keygen_internal(pk, sk, xi);
    return 0;
}

int crypto_sign_keypair(uint8_t *pk, uint8_t *sk) {
    const int status = draw_keys(pk, sk);
    pqrig_wipe_call(KEYGEN_STACK_BYTES);
    return status;
}

int crypto_sign_signature_ctx(uint8_t *sig, size_t *siglen, const uint8_t *m, size_t mlen,
                              const uint8_t *ctx, size_t ctxlen, const uint8_t *sk) {
    const formatted_message message = with_context(m, mlen, ctx, ctxlen);
    return sign(sig, siglen, &message, sk);
}

int crypto_sign_verify_ctx(const uint8_t *sig, size_t siglen, const uint8_t *m, size_t mlen,
                           const uint8_t *ctx, size_t ctxlen, const uint8_t *pk) {
    const formatted_message message = with_context(m, mlen, ctx, ctxlen);
    return verify(sig, siglen, &message, pk);
}

int crypto_sign_formatted(uint8_t *sig, size_t *siglen, const uint8_t *m, size_t mlen,
                          const uint8_t *sk) {
    return sign(sig, siglen, &(formatted_message){.body = m, .body_bytes = mlen}, sk);
}

int crypto_sign_verify_formatted(const uint8_t *sig, size_t siglen, const uint8_t *m, size_t mlen,
                                 const uint8_t *pk) {
    return verify(sig, siglen, &(formatted_message){.body = m, .body_bytes = mlen}, pk);
}
