/* SPDX-License-Identifier: MIT */
/* The parameters, named as in the paper, and the layout of keys and signatures.
 * Only macros, so that assembly can include it. */
#ifndef QTESLA_PARAMS_H
#define QTESLA_PARAMS_H

#if QTESLA_SET == 1
#define N            1024      /* polynomials are taken modulo x^N + 1 */
#define K            4         /* ring-LWE samples in a public key */
#define Q            343576577 /* a prime, 1 modulo 2N */
#define Q_BITS       29
#define Q_INVERSE    0x7c857001 /* 1/Q modulo 2^32 */
#define H            25         /* nonzero coefficients of a challenge */
#define L            554        /* bound on s c and e c: the paper's S and E */
#define Z_BITS       20
#define D            22  /* low bits that rounding drops */
#define GEN_A_BLOCKS 108 /* length of GenA's first stream */
#define CDT_ROWS     78
#define CDT_LIMBS    2
#define XOF_RATE     168 /* SHAKE128 */
#elif QTESLA_SET == 3
#define N            2048
#define K            5
#define Q            856145921
#define Q_BITS       30
#define Q_INVERSE    0xdcf84001
#define H            40
#define L            901
#define Z_BITS       22
#define D            24
#define GEN_A_BLOCKS 180
#define CDT_ROWS     111
#define CDT_LIMBS    4
#define XOF_RATE     136 /* SHAKE256 */
#else
#error "define QTESLA_SET as 1 or 3"
#endif

#define B      ((1 << (Z_BITS - 1)) - 1) /* y is uniform in [-B, B] */
#define HALF_Q ((Q - 1) / 2)

/* The nonce of an attempt acts modulo 256, so later attempts would only repeat earlier ones. */
#define MAX_ATTEMPTS 256

#define SEED_BYTES   32
#define C_HASH_BYTES 32 /* c', from which the challenge is expanded */
#define DIGEST_BYTES 40 /* mu, the hash of the message, and g, the hash of the packed t */

/* pk: t_1, ..., t_K in Q_BITS bits a coefficient, then seed_a. */
#define T_BYTES   (N * Q_BITS / 8)
#define PK_SEED_A (K * T_BYTES)

/* sk: s, e_1, ..., e_K in a byte a coefficient, then seed_a, seed_y and g. */
#define SK_S      0
#define SK_E(i)   (((i) + 1) * N)
#define SK_SEED_A SK_E(K)
#define SK_SEED_Y (SK_SEED_A + SEED_BYTES)
#define SK_G      (SK_SEED_Y + SEED_BYTES)

/* Signature: z in Z_BITS bits a coefficient, then c'. */
#define SIG_C_HASH (N * Z_BITS / 8)

#endif
