/* SPDX-License-Identifier: MIT */
/* Any number of independent SHAKE and cSHAKE calls, sharing the four-way permutation.
 *
 * Jobs may differ in rate and in lengths. They start in the order given, each as soon as a way
 * falls free, so list the longest first: the short ones then cost next to nothing. A job that is
 * left alone moves to the one-way permutation. Time depends on lengths alone. */
#ifndef PQRIG_SHAKE_BATCH_H
#define PQRIG_SHAKE_BATCH_H

#include <stddef.h>
#include <stdint.h>

#include "fips202.h"

#define SHAKE_NO_TAG (-1)

typedef struct {
    uint8_t *out; /* must not overlap the input or output of another job */
    size_t outlen;
    const uint8_t *in;
    size_t inlen;
    unsigned rate; /* SHAKE128_RATE or SHAKE256_RATE */
    int32_t tag;   /* SHAKE_NO_TAG for SHAKE; else cSHAKE, as in cshake128_simple */
} shake_job;

void shake_batch(const shake_job *jobs, size_t count);

#endif
