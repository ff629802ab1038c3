/* SPDX-License-Identifier: MIT */
/* Signed messages, on top of detached signatures. */
#include "api.h"
#include "params.h"
#include "pqrig_signed_message.h"

_Static_assert(CRYPTO_PUBLICKEYBYTES == PK_SEED_A + SEED_BYTES, "public key layout");
_Static_assert(CRYPTO_SECRETKEYBYTES == SK_G + DIGEST_BYTES, "secret key layout");
_Static_assert(CRYPTO_BYTES == SIG_C_HASH + C_HASH_BYTES, "signature layout");
