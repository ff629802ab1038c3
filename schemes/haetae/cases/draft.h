/* SPDX-License-Identifier: MIT */
/* Signatures with a chosen z1, and with nearly the chosen hints.
 *
 * The key has s1 = 0, so the first column of the public matrix is the short -s2. The challenge
 * then has to change only the low bits of z1's first polynomial, and that moves z2 by little. */
#ifndef HAETAE_CASES_DRAFT_H
#define HAETAE_CASES_DRAFT_H

#include "encoder.h"
#include "fips202.h"

#define OVERRUN 8 /* bytes by which the streams of a draft may be too long */

typedef struct {
    poly z1[L], h[K]; /* hints as signed numbers */
    uint8_t m[1];
    size_t mlen;
    stream_flaw flaws[2];
    uint8_t wrong_bits[CHALLENGE_BYTES]; /* of c */

    /* What the verifier works out. */
    poly parity, u[K], w1[K], z2[K];
    shake256incctx commitment; /* the hash, before mu */
    uint8_t mu[MU_BYTES], c[CHALLENGE_BYTES];

    stream streams[2];
    uint8_t sig[CRYPTO_BYTES + OVERRUN];
    size_t used; /* bytes before the padding */
} draft;

/* Makes the key, and sets it for the cases that follow. */
void set_draft_key(void);

/* Uniform in [-most, most], from randombytes. */
int32_t draw_centred(int32_t most);

/* With random coefficients up to these magnitudes, an empty message and no flaw. */
void start_draft(draft *d, uint32_t seed, int32_t most_z1, int32_t most_hint);

/* Works out parity, u, w1 and z2 from z1 and the hints. */
void find_commitment(draft *d);

/* Works out c as well, and changes z1 and the hints so that the commitment stays the same. */
void answer_challenge(draft *d);

/* Changes z1 and the hints, but not the commitment, until the norm is this. It can fail. */
bool move_norm_to(draft *d, int64_t wanted);

/* Of z1 and z2, squared. */
int64_t draft_norm(const draft *d);

/* Writes streams, sig and used. Returns false if a value has no symbol, a length has no byte, or
 * the streams are too long by more than OVERRUN. */
bool encode_draft(draft *d);

#endif
