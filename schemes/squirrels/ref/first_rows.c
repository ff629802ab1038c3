/* SPDX-License-Identifier: MIT */
/* Each row is a random vector whose part orthogonal to the rows before it is stretched to a chosen
 * length, and which is then rounded. The lengths are steered so that their product nears Delta. */
#include <string.h>

#include "gauss.h"
#include "keygen.h"
#include "prime_table.h"

#define DRIFT_LIMIT 0.01

/* A random vector, and its part orthogonal to the rows so far. */
typedef struct {
    _Alignas(VECTOR_ALIGNMENT) double whole[N];
    _Alignas(VECTOR_ALIGNMENT) double orthogonal[N];
} direction;

static double mean_log_norm(void) {
    double sum = 0;
    for (size_t j = 0; j < PRIME_COUNT; j++)
        sum += logarithm(public_primes[j].p);
    return sum / N;
}

static void draw_direction(direction *x, coins *c) {
    sample_normals(x->whole, c);
    for (size_t k = 0; k < N; k++)
        x->whole[k] = x->orthogonal[k] = times(x->whole[k], NORM_MAX / square_root(N));
}

/* The length of a uniform point of a shell. The drift is by how much the logarithms of the norms so
 * far exceed their share; the shell is narrowed to a quarter to bring it back. */
static double draw_length(double drift, size_t dimensions, coins *c) {
    const double quarter = times(AIM_MAX - AIM_MIN, 0.25);
    const double inner = drift < -DRIFT_LIMIT ? AIM_MAX - quarter : AIM_MIN;
    const double outer = drift > DRIFT_LIMIT ? AIM_MIN + quarter : AIM_MAX;
    const double volume_ratio = exponential(times(dimensions, logarithm(outer / inner)));
    const double volume = 1 + times(random_fraction(c), volume_ratio - 1);
    return inner * exponential(logarithm(volume) / dimensions);
}

/* Makes two vectors orthogonal to the first `count` rows. Reading those is the main cost of a key,
 * so one pass serves a new row and the direction of the next. */
static void orthogonalise(double a[N], double b[N], const key_draft *draft, size_t count) {
    for (size_t j = 0; j < count; j++) {
        const real *row = draft->key->orthogonal[j];
        const dot_pair along = dots(row, a, b);
        add_multiple(a, -along.first / draft->squared_norms[j], row);
        add_multiple(b, -along.second / draft->squared_norms[j], row);
    }
}

bool draw_first_rows(key_draft *draft, coins *c) {
    const double share = mean_log_norm();
    double drift = 0;
    _Alignas(VECTOR_ALIGNMENT) double row[N];
    direction x;
    draw_direction(&x, c);
    for (size_t i = 0; i < N - 1;) {
        const double length = square_root(dot(x.orthogonal, x.orthogonal));
        add_multiple(x.whole, draw_length(drift, N - i, c) / length - 1, x.orthogonal);
        for (size_t k = 0; k < N; k++) {
            row[k] = nearest(x.whole[k]);
            draft->key->basis[i][k] = (int32_t)row[k];
        }
        draw_direction(&x, c);
        orthogonalise(row, x.orthogonal, draft, i);

        const double squared_norm = dot(row, row), norm = square_root(squared_norm);
        if (is_allowed_norm(norm)) {
            add_multiple(x.orthogonal, -dot(row, x.orthogonal) / squared_norm, row);
            memcpy(draft->key->orthogonal[i], row, sizeof row);
            draft->squared_norms[i++] = squared_norm;
            drift += logarithm(norm) - share;
        }
    }
    return is_allowed_norm(exponential(share - drift));
}
