/* SPDX-License-Identifier: MIT */
/* One attempt at a signature, in the three steps that can be taken at different times. */
#ifndef HAETAE_ATTEMPT_H
#define HAETAE_ATTEMPT_H

#include "expanded.h"
#include "fips202.h"
#include "hyperball.h"

typedef struct {
    poly y[DIMENSION];
    poly work[DIMENSION]; /* from `commit` on, the first K are w; the rest is scratch */
    shake256incctx hash;  /* of the commitment */
    uint8_t coins;
} attempt;

/* Needs neither key nor message. */
static inline void draw_mask(attempt *t, ball_sampler *sampler) {
    t->coins = ball_next(t->y, t->work, sampler);
}

/* Needs only the public key. */
void commit(attempt *t, const public_matrix *a);

/* Uses the attempt up. Returns 1 if it has written a signature, else 0. */
int respond(uint8_t *sig, attempt *t, const secret_vector *s, const uint8_t mu[MU_BYTES]);

#endif
