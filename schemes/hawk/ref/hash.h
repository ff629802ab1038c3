/* SPDX-License-Identifier: MIT */
/* The hashes that signer and verifier share. All are SHAKE256, with no prefix. */
#ifndef HAWK_HASH_H
#define HAWK_HASH_H

#include <stddef.h>
#include <stdint.h>

#include "binary.h"

/* M = H(message, hash of pk) */
void hash_message(uint8_t digest[DIGEST_BYTES], const uint8_t *m, size_t mlen,
                  const uint8_t pk_hash[PK_HASH_BYTES]);

/* (h0, h1) = H(M, salt) */
void hash_to_class(binary_pair *h, const uint8_t digest[DIGEST_BYTES],
                   const uint8_t salt[SALT_BYTES]);

#endif
