/* SPDX-License-Identifier: MIT */
/* Sampling a run of coefficients from a stream. The bytes are squeezed into the end of the run and
 * widened from there, so they need no buffer. */
#ifndef ML_DSA_RUNS_H
#define ML_DSA_RUNS_H

#include "xof.h"

#define RUN_STEP 32 /* a run's length is a multiple of this */

/* The next coefficients of RejNTTPoly. */
void sample_matrix_run(int32_t *run, unsigned count, shake128incctx *g);

/* The next coefficients of a polynomial of ExpandMask. */
void sample_mask_run(int32_t *run, unsigned count, shake256incctx *h);

#endif
