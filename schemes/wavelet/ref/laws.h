/* SPDX-License-Identifier: MIT */
/* Rejection sampling, which makes signatures look like uniform words of their weight.
 *
 * Two statistics could tell them apart: t, the weight of the V part, and z, the number of pairs
 * (y_i, y_HALF+i) that are both zero. Omega is the set of (t, z) that a uniform word takes with
 * probability 2^-140 or more. The signer's proposals are binomial, and it accepts with the ratio of
 * the wanted probability to the proposed one, over the greatest such ratio in Omega. */
#ifndef WAVE_LAWS_H
#define WAVE_LAWS_H

#include <stdbool.h>
#include <stdint.h>

#include "params.h"

/* A bias is a probability, in units of 2^-16. */
typedef struct {
    uint16_t bias;            /* of the HALF trials whose successes are j */
    uint16_t first_z, last_z; /* in Omega */
    uint16_t peak_z;          /* where the ratio is greatest */
} u_law;

typedef struct {
    uint16_t bias; /* that a position which is not free is nonzero */
    uint16_t first_t, last_t, peak_t;
    uint16_t last_j; /* later ones make up less than 2^-200 of any proposed probability */
} v_law;

extern const v_law law_of_v;
extern const u_law laws_of_u[]; /* from first_t on */

/* A uniform number below 2^128, low limb first. */
typedef struct {
    uint32_t limbs[4];
} uniform128;

/* For t, and (t, z), in Omega: whether the number is below min(floor(2^128 f), 2^128 - 1), where f
 * is the probability of acceptance. A table of those would have up to 188,000 entries, so the one
 * that is needed is computed, to a relative error below 2^-190. */
bool accepts_t(unsigned t, const uniform128 *drawn);
bool accepts_z(unsigned t, unsigned z, const uniform128 *drawn);

#endif
