/* SPDX-License-Identifier: MIT */
#include "gauss.h"

#include "pqrig_wipe.h"
#include "stream.h"

_Static_assert(sizeof(gauss_group) == GROUP_BYTES, "a group is read straight from the stream");

uint32_t sample_x(small_pair *x, const binary_pair *t, const uint8_t seed[X_SEED_BYTES]) {
    stream coins;
    gauss_group groups[BATCH_GROUPS];
    stream_open(&coins, seed, X_SEED_BYTES);
    for (uint8_t substream = 0; substream < SUBSTREAMS; substream++) {
        stream_choose(&coins, substream);
        for (size_t at = 4 * substream; at < 2 * N; at += BATCH_GROUPS * GROUP_STRIDE) {
            stream_read(&coins, groups, sizeof groups);
            gauss_ranks((uint8_t *)x->all + at, groups);
        }
    }
    PQRIG_WIPE(coins);
    PQRIG_WIPE(groups);
    return gauss_from_ranks(x, t);
}
