/* SPDX-License-Identifier: MIT */
#include "attempt.h"

#include "challenge.h"
#include "crypto_declassify.h"
#include "encoding.h"
#include "pack.h"
#include "pqrig_bounds.h"
#include "pqrig_ct.h"

_Static_assert(L > K, "the scratch holds the high parts of w and one polynomial more");

/* In: f within the ball. Out: |rounded| <= B + 1 < 2^15. */
static void round_poly(poly *rounded, const poly *f) {
    for (unsigned n = 0; n < N; n++)
        rounded->at[n] = round_shift(f->at[n], FRACTION_BITS);
    PQRIG_ASSERT_ABS_LT(rounded->at, N, 1 << 15);
}

/* With y rounded and split as (y1, y2), w = 2 (A y1 + y2), of the parity of y1's first polynomial.
 */
void commit(attempt *t, const public_matrix *a) {
    poly *const w = t->work, *const y1_hat = t->work + K;
    for (unsigned j = 0; j < L; j++) {
        round_poly(&y1_hat[j], &t->y[j]);
        poly_ntt(&y1_hat[j]);
    }
    for (unsigned i = 0; i < K; i++) {
        multiply_public(&w[i], a, i, y1_hat);
        for (unsigned n = 0; n < N; n++)
            w[i].at[n] += round_shift(t->y[L + i].at[n], FRACTION_BITS);
    }

    poly *const w1 = t->work + K, *const parity = w1 + K;
    round_poly(parity, &t->y[0]);
    lift(w, parity);
    for (unsigned i = 0; i < K; i++)
        for (unsigned n = 0; n < N; n++)
            w1[i].at[n] = high_part(w[i].at[n]);
    hash_commitment(&t->hash, w1, parity);
}

/* Turns y into z = y + c s or y - c s, by the first coin. Returns 1 if z hides s, else 0. */
static int add_secret(attempt *t, const secret_vector *s, const uint8_t c[CHALLENGE_BYTES]) {
    poly *const c_hat = t->work + K, *const cs = c_hat + 1;
    unpack(cs, c, 1); /* the first polynomial of s is 1 */
    *c_hat = *cs;
    poly_ntt(c_hat);

    /* The other of the two points that lead to z is 2z - y. All are below 2^29. */
    const int32_t unit = (1 - 2 * (t->coins & 1)) * (1 << FRACTION_BITS);
    uint64_t z_norm = 0, other_norm = 0;
    for (unsigned i = 0; i < DIMENSION; i++) {
        poly *const z = &t->y[i], *const other = cs;
        if (i > 0)
            multiply_secret(cs, s, i - 1, c_hat);
        for (unsigned n = 0; n < N; n++) {
            const int32_t step = unit * cs->at[n];
            z->at[n] += step;
            other->at[n] = z->at[n] + step;
        }
        PQRIG_ASSERT_ABS_LT(z->at, N, 1 << 29);
        PQRIG_ASSERT_ABS_LT(other->at, N, 1 << 29);
        z_norm += poly_norm(z);
        other_norm += poly_norm(other);
    }

    /* If the other point is in the ball too, z is twice as likely; the second coin makes up. */
    const uint32_t too_long = pqrig_exceeds(z_norm, (uint64_t)B1_SQUARED << 2 * FRACTION_BITS);
    const uint32_t doubled = pqrig_exceeds((uint64_t)B_SQUARED << 2 * FRACTION_BITS, other_norm);
    uint32_t rejected = too_long | (doubled & t->coins >> 1);
    /* Its chance is the same for every key. That of each half is not. */
    crypto_declassify(&rejected, sizeof rejected);
    return !rejected;
}

/* Turns w into h: what the verifier, who finds w - 2 z2, must add to its high parts. */
static void make_hints(poly *w, const poly *z2) {
    for (unsigned n = 0; n < N; n++) {
        const int32_t found = wrap_down(wrap_up(w->at[n] - 2 * z2->at[n], 2 * Q), 2 * Q);
        w->at[n] = wrap_up(high_part(w->at[n]) - high_part(found), HIGH_MODULUS);
    }
}

int respond(uint8_t *sig, attempt *t, const secret_vector *s, const uint8_t mu[MU_BYTES]) {
    uint8_t c[CHALLENGE_BYTES];
    draw_challenge(c, &t->hash, mu);
    if (!add_secret(t, s, c))
        return 0;

    poly *const z = t->y, *const h = t->work;
    for (unsigned i = 0; i < DIMENSION; i++)
        round_poly(&z[i], &z[i]);
    for (unsigned i = 0; i < K; i++)
        make_hints(&h[i], &z[L + i]);
    /* These are the signature, or else one that does not fit and is as independent of s. */
    crypto_declassify(z, L * sizeof *z);
    crypto_declassify(h, K * sizeof *h);
    return encode_signature(sig, c, z, h);
}
