/* SPDX-License-Identifier: MIT */
#ifndef PQRIG_RANDOMBYTES_H
#define PQRIG_RANDOMBYTES_H

#include <stddef.h>
#include <stdint.h>

/* Fills out with random bytes and returns 0. The harness defines it. */
int randombytes(uint8_t *out, size_t length);

#endif
