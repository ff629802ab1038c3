/* SPDX-License-Identifier: MIT */
/* Signed messages, on top of detached signatures. */
#include "api.h"
#include "params.h"
#include "pqrig_signed_message.h"

_Static_assert(CRYPTO_PUBLICKEYBYTES == PK_BYTES, "public key layout");
_Static_assert(CRYPTO_SECRETKEYBYTES == SK_KEY + SEED_BYTES, "secret key layout");
