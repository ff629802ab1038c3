/* SPDX-License-Identifier: MIT */
/* Entry points for timing parts of the scheme alone. candidates.c has two more. */
#include "api.h"
#include "hyperball.h"
#include "keys.h"
#include "randombytes.h"
#include "sample.h"

_Static_assert(HAETAE_POINT_BYTES == DIMENSION * sizeof(poly), "a point");
_Static_assert(HAETAE_MATRIX_BYTES == K * L * sizeof(residues), "the matrix");

/* Within the bounds of both transforms. */
int haetae_random_poly(void *f) {
    int16_t drawn[N];
    if (randombytes((uint8_t *)drawn, sizeof drawn) != 0)
        return -1;
    for (unsigned n = 0; n < N; n++)
        ((poly *)f)->at[n] = drawn[n];
    return 0;
}

int haetae_ntt(void *f) {
    poly_ntt(f);
    return 0;
}

int haetae_inverse_ntt(void *f) {
    poly_inverse_ntt(f);
    return 0;
}

int haetae_hyperball(void *point, const uint8_t seed[LONG_SEED_BYTES]) {
    poly scratch[DIMENSION];
    ball_sampler sampler;
    ball_start(&sampler, seed);
    ball_next(point, scratch, &sampler);
    return 0;
}

/* Not by expand_public, which m4-stack leaves empty. */
int haetae_unpack_matrix(void *matrix, const uint8_t *pk) {
    residues *entry = matrix;
    poly scratch;
    sample_rows(entry, pk, 0, K);
    for (unsigned row = 0; row < K; row++)
        read_first_column(&entry[L * row], &scratch, pk, row);
    return 0;
}
