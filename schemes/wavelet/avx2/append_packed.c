/* SPDX-License-Identifier: MIT */
#include "digits.h"

bool append_packed(trits *v, size_t length, const uint8_t *bytes, size_t count) {
    __m256i greatest = _mm256_setzero_si256();
    for (; count >= CHUNK_TRITS; count -= CHUNK_TRITS, length += CHUNK_TRITS) {
        const __m256i chunk = load_bytes(bytes);
        greatest = _mm256_max_epu8(greatest, chunk);
        append_digits(v, length, digits_of(chunk));
        bytes += CHUNK_BYTES;
    }
    return append_packed_by_table(v, length, bytes, count) && are_valid(greatest);
}
