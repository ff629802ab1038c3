/* SPDX-License-Identifier: MIT */
/* The paper's two codes on their own, to be timed. */
#include <string.h>

#include "api.h"
#include "codes.h"
#include "signature.h"

static int copy_if_whole(trits *s, const trits *decoded, size_t used, size_t length) {
    if (used == 0 || used != length)
        return -1;
    memcpy(s, decoded, WAVE_VECTOR_BYTES);
    return 0;
}

int wave_signature_vector(trits *s, const uint8_t *sig, size_t siglen) {
    trits decoded[ROOM(K)];
    const uint8_t *salt;
    return copy_if_whole(s, decoded, read_signature(decoded, K, &salt, sig, siglen), siglen);
}

int wave_compress_2tmr(uint8_t *code, size_t *length, const trits *s) {
    *length = encode_2tmr(code, WAVE_2TMR_BYTES, s, K);
    return *length ? 0 : -1;
}

int wave_compress_3tmr(uint8_t *code, size_t *length, const trits *s) {
    *length = encode_3tmr(code, WAVE_3TMR_BYTES, s, K);
    return *length ? 0 : -1;
}

int wave_decompress_2tmr(trits *s, const uint8_t *code, size_t length) {
    trits decoded[ROOM(K)];
    return copy_if_whole(s, decoded, decode_2tmr(decoded, K, code, length), length);
}

int wave_decompress_3tmr(trits *s, const uint8_t *code, size_t length) {
    trits decoded[ROOM(K)];
    return copy_if_whole(s, decoded, decode_3tmr(decoded, K, code, length), length);
}
