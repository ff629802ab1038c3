/* SPDX-License-Identifier: MIT */
#include "hyperball.h"

#include "crypto_declassify.h"
#include "gauss.h"
#include "pqrig_bounds.h"
#include "pqrig_ct.h"
#include "stream.h"

uint8_t ball_next(poly y[DIMENSION], poly scratch[DIMENSION], ball_sampler *sampler) {
    uint32_t outside;
    do {
        uint8_t signs[DIMENSION][SIGN_BYTES];
        fixed sum = {{0}};
        for (unsigned i = 0; i < DIMENSION; i++)
            sum = fixed_add(sum, sample_gaussians(&y[i], &scratch[i], signs[i], sampler, i));

        const fixed factor = scale_factor(sum);
        PQRIG_ASSERT(factor.limb[2] < 1u << (88 - 64));
        uint64_t norm = 0;
        for (unsigned i = 0; i < DIMENSION; i++) {
            scale_poly(&y[i], &scratch[i], signs[i], &factor);
            PQRIG_ASSERT_ABS_LE(y[i].at, N, RADIUS);
            norm += poly_norm(&y[i]);
        }
        outside = pqrig_exceeds(norm, (uint64_t)B_SQUARED << 2 * FRACTION_BITS);
        crypto_declassify(&outside, sizeof outside); /* such a point is thrown away */
    } while (outside);
    return first_secret_byte(sampler->seed, sampler->nonce);
}
