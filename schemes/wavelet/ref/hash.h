/* SPDX-License-Identifier: MIT */
/* From a message to its syndrome. */
#ifndef WAVE_HASH_H
#define WAVE_HASH_H

#include "trits.h"

#define DIGEST_BYTES 64

/* SHA3-512 of the salt and the message, expanded in the set's way. */
void hash_message(trits h[ROOM(R)], const uint8_t salt[SALT_BYTES], const uint8_t *m, size_t mlen);

/* The paper's expansion, to `count` trits. */
void expand_paper(trits *h, const uint8_t digest[DIGEST_BYTES], size_t count);

/* That of the NIST submission's program, for count > 80. IT IS BIASED: trits 41 to 79 are 0, a run
 * of 252 is 2, and so are about half of the others. Published signatures depend on it. */
void expand_2023(trits *h, const uint8_t digest[DIGEST_BYTES], size_t count);

/* The part of it that the authors' Wavelet program shares: lengthens h from `length` to `count`. */
void append_legacy(trits *h, size_t length, const uint8_t seed[DIGEST_BYTES], size_t count);

#endif
