/* SPDX-License-Identifier: MIT */
#include "hash.h"

#include "fips202.h"

static void hash_both(void *out, size_t outlen, const uint8_t *first, size_t first_length,
                      const uint8_t *second, size_t second_length) {
    shake256incctx sponge;
    shake256_inc_init(&sponge);
    shake256_inc_absorb(&sponge, first, first_length);
    shake256_inc_absorb(&sponge, second, second_length);
    shake256_inc_finalize(&sponge);
    shake256_inc_squeeze(out, outlen, &sponge);
}

void hash_message(uint8_t digest[DIGEST_BYTES], const uint8_t *m, size_t mlen,
                  const uint8_t pk_hash[PK_HASH_BYTES]) {
    hash_both(digest, DIGEST_BYTES, m, mlen, pk_hash, PK_HASH_BYTES);
}

void hash_to_class(binary_pair *h, const uint8_t digest[DIGEST_BYTES],
                   const uint8_t salt[SALT_BYTES]) {
    hash_both(h, sizeof *h, digest, DIGEST_BYTES, salt, SALT_BYTES);
}
