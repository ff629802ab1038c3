/* SPDX-License-Identifier: MIT */
/* The parameters, and the layout of keys. Only macros, so that assembly can include it. */
#ifndef HAWK_PARAMS_H
#define HAWK_PARAMS_H

/* X_BITS bounds the coefficients of X by 2^X_BITS. X_LOW is the number of their low bits that the
 * Golomb-Rice code writes in binary. */
#if HAWK_SET == 256
#define SET_NAME          "Hawk-256"
#define LOG_N             8
#define PK_BYTES          450
#define SIG_BYTES         249
#define SEED_BYTES        16
#define PK_HASH_BYTES     16
#define SALT_BYTES        14
#define MIN_FG_NORM       556  /* of (f, g), squared */
#define MAX_X_NORM        2223 /* of x, squared */
#define Q00_INVERSE_BOUND 250  /* the constant term of 1/q00 is at most 1 over this */
#define Q00_LOW           5
#define Q00_BITS          9
#define Q01_LOW           8
#define Q01_BITS          11
#define Q11_BITS          13
#define S0_BITS           12
#define S1_LOW            5
#define S1_BITS           9
#elif HAWK_SET == 512
#define SET_NAME          "Hawk-512"
#define LOG_N             9
#define PK_BYTES          1024
#define SIG_BYTES         555
#define SEED_BYTES        24
#define PK_HASH_BYTES     32
#define SALT_BYTES        24
#define MIN_FG_NORM       2080
#define MAX_X_NORM        8317
#define Q00_INVERSE_BOUND 1000
#define Q00_LOW           5
#define Q00_BITS          9
#define Q01_LOW           9
#define Q01_BITS          12
#define Q11_BITS          15
#define S0_BITS           13
#define S1_LOW            5
#define S1_BITS           9
#elif HAWK_SET == 1024
#define SET_NAME          "Hawk-1024"
#define LOG_N             10
#define PK_BYTES          2440
#define SIG_BYTES         1221
#define SEED_BYTES        40
#define PK_HASH_BYTES     64
#define SALT_BYTES        40
#define MIN_FG_NORM       7981
#define MAX_X_NORM        20218
#define Q00_INVERSE_BOUND 3000
#define Q00_LOW           6
#define Q00_BITS          10
#define Q01_LOW           10
#define Q01_BITS          14
#define Q11_BITS          17
#define S0_BITS           14
#define S1_LOW            6
#define S1_BITS           10
#else
#error "define HAWK_SET as 256, 512 or 1024"
#endif

#define N            (1 << LOG_N) /* polynomials are taken modulo X^N + 1 */
#define BINARY_BYTES (N / 8)      /* a polynomial modulo 2 */
#define BINARY_WORDS (N / 32)

#define FG_COINS      (N / 64) /* random bits in a coefficient of f or g */
#define DIGEST_BYTES  64       /* M, the hash of the message and the public key */
#define X_COINS_BYTES 40       /* fresh randomness for the sampler */

/* Of the arrays that transforms work on. It is for speed alone. */
#ifdef __AVX2__
#define VECTOR_ALIGNMENT 32
#else
#define VECTOR_ALIGNMENT 4
#endif

/* sk: the seed of (f, g), F and G modulo 2, and the hash of pk. */
#define SK_F       SEED_BYTES
#define SK_G       (SK_F + BINARY_BYTES)
#define SK_PK_HASH (SK_G + BINARY_BYTES)
#define SK_BYTES   (SK_PK_HASH + PK_HASH_BYTES)

#endif
