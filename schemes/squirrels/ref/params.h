/* SPDX-License-Identifier: MIT */
/* The parameters, and the layout of keys. Only macros, so that assembly can include it. */
#ifndef SQUIRRELS_PARAMS_H
#define SQUIRRELS_PARAMS_H

/* The lattice has dimension N, and its determinant Delta is a product of PRIME_COUNT primes. A
 * secret basis has Gram-Schmidt norms from NORM_MIN to NORM_MAX; key generation aims between
 * AIM_MIN and AIM_MAX. A signature has deviation SIGMA and a squared length of at most BOUND. Its
 * code writes LOW_BITS bits of a coefficient in binary. K_MAX is floor(sqrt(N BOUND)). */
#if SQUIRRELS_LEVEL == 1
#define SET_NAME     "Squirrels-I"
#define N            1034
#define PRIME_COUNT  165
#define SECRET_COUNT 5
#define BOUND        2026590
#define K_MAX        45776
#define SIG_BYTES    1019
#elif SQUIRRELS_LEVEL == 3
#define SET_NAME     "Squirrels-III"
#define N            1556
#define PRIME_COUNT  262
#define SECRET_COUNT 8
#define BOUND        4512242
#define K_MAX        83791
#define SIG_BYTES    1554
#define LOW_BITS     5
#define SIGMA        48.955191460637074
#define NORM_MIN     33.798036819196014
#define NORM_MAX     37.94718416834481
#define AIM_MIN      33.8
#define AIM_MAX      36.2
#elif SQUIRRELS_LEVEL == 5
#define SET_NAME     "Squirrels-V"
#define N            2056
#define PRIME_COUNT  339
#define SECRET_COUNT 11
#define BOUND        5370115
#define K_MAX        105075
#define SIG_BYTES    2025
#define LOW_BITS     5
#define SIGMA        46.460893820222594
#define NORM_MIN     30.698036819196012
#define NORM_MAX     35.78439165303195
#define AIM_MIN      30.7
#define AIM_MAX      33.3
#elif defined(SQUIRRELS_LEVEL) && SQUIRRELS_LEVEL == 0 /* for tests; it has no security */
#define SET_NAME     "Squirrels-toy"
#define N            50
#define PRIME_COUNT  8
#define SECRET_COUNT 3
#define BOUND        97997
#define K_MAX        2213
#define SIG_BYTES    90
#else
#error "define SQUIRRELS_LEVEL as 1, 3 or 5"
#endif

#if SQUIRRELS_LEVEL <= 1
#define LOW_BITS 4
#define SIGMA    40.24667610603854
#define NORM_MIN 27.898036819196015
#define NORM_MAX 31.491273142076107
#define AIM_MIN  27.9
#define AIM_MAX  30.1
#endif

#define HASH_RANGE  4096
#define UNARY_LIMIT 16 /* a coefficient's magnitude is below UNARY_LIMIT << LOW_BITS */

/* A signed message: the length of its last two fields, the salt, the message, HEADER, and s. */
#define LENGTH_BYTES 2
#define SALT_BYTES   40
#define PREFIX_BYTES (LENGTH_BYTES + SALT_BYTES)
#define HEADER       (0x20 + SQUIRRELS_LEVEL)

/* pk: for each prime of Delta, the residues of v_1 to v_(N-1). */
#define PK_ROW_WORDS (N - 1)
#define PK_BYTES     (4 * PRIME_COUNT * PK_ROW_WORDS)

/* sk: the basis in 32-bit integers, then its Gram-Schmidt vectors in binary64. */
#define SK_BYTES (12 * N * N)

/* ck: the secret primes. vk: each of them, followed by w_1 to w_N. */
#define CK_BYTES     (4 * SECRET_COUNT)
#define VK_ROW_WORDS (N + 1)
#define VK_BYTES     (4 * SECRET_COUNT * VK_ROW_WORDS)

#endif
