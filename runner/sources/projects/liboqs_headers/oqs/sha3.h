/* The SHA-3 of liboqs, on pqrig's. */
#ifndef PQRIG_OQS_SHA3_H
#define PQRIG_OQS_SHA3_H

#include <fips202.h>

#define OQS_SHA3_sha3_256 sha3_256
#define OQS_SHA3_sha3_384 sha3_384
#define OQS_SHA3_sha3_512 sha3_512

#define OQS_SHA3_SHAKE128_RATE            SHAKE128_RATE
#define OQS_SHA3_shake128                 shake128
#define OQS_SHA3_shake128_inc_ctx         shake128incctx
#define OQS_SHA3_shake128_inc_init        shake128_inc_init
#define OQS_SHA3_shake128_inc_absorb      shake128_inc_absorb
#define OQS_SHA3_shake128_inc_finalize    shake128_inc_finalize
#define OQS_SHA3_shake128_inc_squeeze     shake128_inc_squeeze
#define OQS_SHA3_shake128_inc_ctx_clone   shake128_inc_ctx_clone
#define OQS_SHA3_shake128_inc_ctx_reset   shake128_inc_ctx_reset
#define OQS_SHA3_shake128_inc_ctx_release shake128_inc_ctx_release

#define OQS_SHA3_SHAKE256_RATE            SHAKE256_RATE
#define OQS_SHA3_shake256                 shake256
#define OQS_SHA3_shake256_inc_ctx         shake256incctx
#define OQS_SHA3_shake256_inc_init        shake256_inc_init
#define OQS_SHA3_shake256_inc_absorb      shake256_inc_absorb
#define OQS_SHA3_shake256_inc_finalize    shake256_inc_finalize
#define OQS_SHA3_shake256_inc_squeeze     shake256_inc_squeeze
#define OQS_SHA3_shake256_inc_ctx_clone   shake256_inc_ctx_clone
#define OQS_SHA3_shake256_inc_ctx_reset   shake256_inc_ctx_reset
#define OQS_SHA3_shake256_inc_ctx_release shake256_inc_ctx_release

#endif
