/* SPDX-License-Identifier: MIT */
#ifndef SQUIRRELS_HASH_H
#define SQUIRRELS_HASH_H

#include <stddef.h>
#include <stdint.h>

#include "params.h"

/* Replaces x by h - x. The hash h of the salt and the message has coordinates in [0, HASH_RANGE),
 * and the last is zero. */
void subtract_from_hash(int32_t x[N], const uint8_t salt[SALT_BYTES], const uint8_t *m,
                        size_t mlen);

#endif
