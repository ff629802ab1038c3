/* SPDX-License-Identifier: MIT */
#include "draft.h"

#include <stdlib.h>
#include <string.h>

#include "challenge.h"
#include "expanded.h"
#include "keys.h"
#include "pack.h"
#include "randombytes.h"
#include "sample.h"

static uint8_t pk[PK_BYTES];
static public_matrix matrix;
static poly s2[K];

int32_t draw_centred(int32_t most) {
    uint8_t bytes[2];
    randombytes(bytes, sizeof bytes);
    return ((bytes[0] | bytes[1] << 8) * (2 * most + 1) >> 16) - most;
}

void set_draft_key(void) {
    case_seed_coins(0);
    randombytes(pk, SEED_BYTES);
    for (unsigned i = 0; i < K; i++) {
        poly b;
#if D
        residues row[L];
        sample_rows(row, pk, i, 1);
        for (unsigned n = 0; n < N; n++) {
            const int32_t a = row[0].at[n]; /* which is b, with e = 0 */
            s2[i].at[n] = a % 2 ? a % 4 - 2 : 0;
            b.at[n] = (a + s2[i].at[n]) / 2;
        }
#else
        for (unsigned n = 0; n < N; n++) {
            s2[i].at[n] = draw_centred(1);
            b.at[n] = -2 * s2[i].at[n];
        }
        poly_ntt(&b);
        for (unsigned n = 0; n < N; n++)
            b.at[n] = mod_q(b.at[n]);
#endif
        pack(pk + PK_B(i), &b, B_BITS);
    }
    expand_public(&matrix, pk);
    case_value("pk", pk, sizeof pk);
}

void start_draft(draft *d, uint32_t seed, int32_t most_z1, int32_t most_hint) {
    memset(d, 0, sizeof *d);
    case_seed_coins(seed);
    for (unsigned n = 0; n < N; n++) {
        for (unsigned j = 0; j < L; j++)
            d->z1[j].at[n] = draw_centred(most_z1);
        for (unsigned i = 0; i < K; i++)
            d->h[i].at[n] = draw_centred(most_hint);
    }
}

static void find_u(draft *d) {
    poly z1_hat[L];
    memcpy(z1_hat, d->z1, sizeof z1_hat);
    for (unsigned j = 0; j < L; j++)
        poly_ntt(&z1_hat[j]);
    for (unsigned i = 0; i < K; i++)
        multiply_public(&d->u[i], &matrix, i, z1_hat);
    lift(d->u, &d->parity);
}

/* Works out z2, and the hints that lead to w1. */
static void find_hints(draft *d) {
    for (unsigned i = 0; i < K; i++) {
        for (unsigned n = 0; n < N; n++) {
            const int32_t w1 = d->w1[i].at[n], u = d->u[i].at[n];
            d->h[i].at[n] = signed_hint(w1, u);
            d->z2[i].at[n] = ((w1 << ALPHA_BITS) - u + u % 2 + 3 * Q) % (2 * Q) / 2 - Q / 2;
        }
    }
}

void find_commitment(draft *d) {
    for (unsigned n = 0; n < N; n++)
        d->parity.at[n] = d->z1[0].at[n] & 1;
    find_u(d);
    for (unsigned i = 0; i < K; i++)
        for (unsigned n = 0; n < N; n++)
            d->w1[i].at[n] =
                (high_part(d->u[i].at[n]) + d->h[i].at[n] + HIGH_MODULUS) % HIGH_MODULUS;
    find_hints(d);
}

void answer_challenge(draft *d) {
    find_commitment(d);
    hash_message(d->mu, pk, d->m, d->mlen);
    hash_commitment(&d->commitment, d->w1, &d->parity);
    shake256incctx hash = d->commitment;
    draw_challenge(d->c, &hash, d->mu);
    for (unsigned at = 0; at < CHALLENGE_BYTES; at++)
        d->c[at] ^= d->wrong_bits[at];
    for (unsigned n = 0; n < N; n++)
        d->z1[0].at[n] ^= d->c[n / 8] >> n % 8 & 1; /* which leaves its high part alone */
    find_u(d);
    find_hints(d);
}

int64_t draft_norm(const draft *d) {
    uint64_t norm = 0;
    for (unsigned i = 0; i < DIMENSION; i++)
        norm += poly_norm(i < L ? &d->z1[i] : &d->z2[i - L]);
    return (int64_t)norm;
}

/* What the norm gains if z1 gains step x^at, and so z2 gains step x^at s2. */
static int64_t norm_gain(const draft *d, unsigned at, int32_t step) {
    int64_t gain = step * (2 * d->z1[0].at[at] + step);
    for (unsigned i = 0; i < K; i++) {
        for (unsigned n = 0; n < N; n++) {
            const int32_t change = (at + n < N ? step : -step) * s2[i].at[n];
            gain += change * (2 * d->z2[i].at[(at + n) % N] + change);
        }
    }
    return gain;
}

/* Steps are even, to keep the parity. So the norm stays the same modulo 4. */
bool move_norm_to(draft *d, int64_t wanted) {
    for (int64_t missing; (missing = wanted - draft_norm(d)) != 0;) {
        int64_t least = llabs(missing);
        int32_t *best = NULL, best_step = 0;
        for (unsigned at = 0; at < N && missing % 4 == 0; at++) {
            for (int32_t step = -2; step <= 2; step += 4) {
                const int64_t left = llabs(missing - norm_gain(d, at, step));
                if (left < least)
                    least = left, best = &d->z1[0].at[at], best_step = step;
            }
        }
        if (!best)
            return false;
        *best += best_step;
        find_u(d);
        find_hints(d);
        CASE_REQUIRE(llabs(wanted - draft_norm(d)) == least);
    }
    return true;
}

bool encode_draft(draft *d) {
    memset(d->sig, 0, sizeof d->sig);
    memcpy(d->sig, d->c, CHALLENGE_BYTES);
    for (unsigned at = 0; at < L * N; at++)
        d->sig[SIG_LOW + at] = (uint8_t)d->z1[at / N].at[at % N];
    d->used = SIG_STREAMS;
    for (stream_kind kind = Z_STREAM; kind <= HINT_STREAM; kind++) {
        stream *const s = &d->streams[kind];
        if (!encode_stream(s, kind, kind == Z_STREAM ? d->z1 : d->h, d->flaws[kind]))
            return false;
        const size_t excess = s->length - (kind == Z_STREAM ? MIN_Z_BYTES : MIN_HINT_BYTES);
        if (excess > UINT8_MAX || d->used + s->length > sizeof d->sig)
            return false;
        d->sig[SIG_LENGTHS + kind] = (uint8_t)excess;
        memcpy(d->sig + d->used, s->bytes, s->length);
        d->used += s->length;
    }
    return true;
}
