/* SPDX-License-Identifier: MIT */
#ifndef SQUIRRELS_KLEIN_H
#define SQUIRRELS_KLEIN_H

#include <stdbool.h>

#include "coins.h"
#include "rows.h"

/* Klein's sampler. It adds a lattice point to the integer vector s, which becomes a Gaussian of
 * deviation SIGMA in every direction. Fails if the key would take the sampler out of its range. */
bool sample_coset(double s[N], const secret_key *key, coins *c);

#endif
