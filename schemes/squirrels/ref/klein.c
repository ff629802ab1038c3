/* SPDX-License-Identifier: MIT */
#include "klein.h"

#include "gauss.h"

#define CENTRE_LIMIT 0x1p31
/* Whoever made the key may have rounded its norms otherwise. */
#define LEEWAY (1 - 0x1p-40)

bool sample_coset(double s[N], const secret_key *key, coins *c) {
    for (size_t i = N; i-- > 0;) {
        const dot_pair along = dots(key->orthogonal[i], s, key->orthogonal[i]);
        const double centre = along.first / along.second, width = SIGMA / square_root(along.second);
        /* Written so that a NaN fails. */
        if (!(width >= WIDTH_MIN * LEEWAY && width <= WIDTH_MAX &&
              __builtin_fabs(centre) < CENTRE_LIMIT))
            return false;
        add_integer_multiple(s, -sample_integer(c, centre, width), key->basis[i]);
    }
    return true;
}
