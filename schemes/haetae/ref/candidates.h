/* SPDX-License-Identifier: MIT */
/* Candidates for the magnitude of a Gaussian: a table gives the top bits x, 72 more bits are
 * uniform, and rejection corrects their distribution. */
#ifndef HAETAE_CANDIDATES_H
#define HAETAE_CANDIDATES_H

#include "fixed.h"

/* Two bytes g for the table, six bytes v for the rejection, and the nine uniform bytes u. */
#define CANDIDATE_BYTES 17
#define CANDIDATES      8 /* as many bytes as a block of SHAKE256 */

/* Of Y = 2^72 x + u, for 0 <= x <= 64. */
typedef struct {
    uint32_t low, high; /* round(Y / 2^16), below 2^63 */
    fixed square;       /* floor(Y^2 / 2^76), below 2^81 */
} candidate;

/* Bit i of the result says whether candidate i is accepted. */
uint32_t try_candidates(candidate out[CANDIDATES],
                        const uint8_t bytes[CANDIDATES * CANDIDATE_BYTES]);

#endif
