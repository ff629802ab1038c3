/* SPDX-License-Identifier: MIT */
/* The stages of key generation. Any may fail, and then the attempt is thrown away.
 *
 * B' is the first N - 1 rows of the basis, and u the shortest integer vector orthogonal to them.
 * If B' spans all integer vectors orthogonal to u, then any x with <u, x> = Delta completes it to a
 * basis of the lattice of all c with <u, c> = 0 modulo Delta. So v_i = -u_i / u_N. This takes the
 * place of the Hermite form and of LLL, which the authors use. */
#ifndef SQUIRRELS_KEYGEN_H
#define SQUIRRELS_KEYGEN_H

#include "big.h"
#include "coins.h"
#include "rows.h"

/* Each round of refinement adds a limb. To be recognised, a fraction whose denominator is at most
 * Delta must be known to twice as many limbs as that has; three more leave a margin. */
#define ROUNDS (2 * DELTA_LIMBS + 3)

#define PADDED_N ((N + 15) / 16 * 16)

typedef struct {
    secret_key *key;
    double squared_norms[N]; /* of the Gram-Schmidt vectors */
    big delta, u[N];
    union {
        uint16_t echelon[N - 1][PADDED_N];
        int64_t digits[N][ROUNDS + 1];
    };
} key_draft;

static inline bool is_allowed_norm(double norm) {
    return norm >= NORM_MIN && norm <= NORM_MAX; /* which a NaN is not */
}

/* Draws B'. Fails if that leaves the last Gram-Schmidt norm out of range. */
bool draw_first_rows(key_draft *draft, coins *c);

/* Whether B' has rank N - 1 modulo 2, 3 and 5. To span all that is orthogonal to u it must have
 * that rank modulo every prime. It has in 44% of all attempts, and in 97% of those that pass. */
bool passes_rank_screen(key_draft *draft);

/* Finds u, with u_N > 0. */
bool find_orthogonal_vector(key_draft *draft);

/* Completes the basis. Fails if B' spans too little. */
bool find_last_row(key_draft *draft);

#endif
