/* SPDX-License-Identifier: MIT */
/* The verifiers, from the syndrome h on, for callers with a hash of their own. Each overwrites h
 * and the signature's vector. */
#ifndef WAVE_VERIFY_H
#define WAVE_VERIFY_H

#include "trits.h"

/* Wavelet's test: with u = h + hat(s) M, that (u, s) has the weight. It leaves u in h. */
bool accepts_compact(trits h[WORDS(R)], trits s[WORDS(K)], const uint8_t *pk);
bool accepts_loaded(trits h[WORDS(R)], trits s[WORDS(K)], const trits *loaded);

/* Wave's test: that e has the weight, and the syndrome. */
bool accepts_classic(trits h[WORDS(R)], trits e[WORDS(N)], const trits *classic);

/* That e has the weight, and that (h - u, hat(s)) is orthogonal to each secret column. */
bool accepts_compressed(trits h[WORDS(R)], trits e[ROOM(N)], const trits *vk, size_t columns);

#endif
