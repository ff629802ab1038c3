/* SPDX-License-Identifier: MIT */
/* The parameters, named as in the paper, and the layout of keys and signatures.
 * Only macros, so that assembly can include it. */
#ifndef HAETAE_PARAMS_H
#define HAETAE_PARAMS_H

#if HAETAE_SET == 120
#define K              2         /* rows of the public matrix */
#define L              4         /* its columns */
#define TAU            58        /* ones in a challenge, at most */
#define D              1         /* low bits that the public key drops */
#define ALPHA_BITS     9         /* low bits that a commitment drops */
#define KEY_BOUND      611098    /* floor(256 gamma^2), on a key's score */
#define B_SQUARED      96944109  /* floor(B^2), on the mask y */
#define B1_SQUARED     96805724  /* floor(B'^2), on the response z */
#define B2_SQUARED     163265017 /* floor(B''^2), on what the verifier makes of z */
#define RADIUS         80658615  /* floor(2^13 B + 8 sqrt(K + L)): B, with room for rounding */
#define CUT_Z          6         /* the largest high part of z1 that can be encoded */
#define CUT_H          6         /* the same for a hint */
#define MIN_Z_BYTES    132       /* of the encoded high parts */
#define MIN_HINT_BYTES 7         /* of the encoded hints */
#elif HAETAE_SET == 180
#define K              3
#define L              6
#define TAU            80
#define D              1
#define ALPHA_BITS     9
#define KEY_BOUND      852505
#define B_SQUARED      335438492
#define B1_SQUARED     335171879
#define B2_SQUARED     479901314
#define RADIUS         150036340
#define CUT_Z          8
#define CUT_H          8
#define MIN_Z_BYTES    376
#define MIN_HINT_BYTES 127
#elif HAETAE_SET == 260
#define K              4
#define L              7
#define TAU            128
#define D              0
#define ALPHA_BITS     8
#define KEY_BOUND      778065
#define B_SQUARED      499239142
#define B1_SQUARED     498849991
#define B2_SQUARED     597386433
#define RADIUS         183039289
#define CUT_Z          9
#define CUT_H          16
#define MIN_Z_BYTES    501
#define MIN_HINT_BYTES 358
#else
#error "define HAETAE_SET as 120, 180 or 260"
#endif

#define N             256                         /* polynomials are taken modulo x^N + 1 */
#define Q             64513                       /* a prime, 1 modulo 2N */
#define Q_INVERSE     0x380f0401                  /* 1/Q modulo 2^32 */
#define DIMENSION     (K + L)                     /* polynomials in y and z */
#define SECRET_POLYS  (DIMENSION - 1)             /* in s1 and s2: s = (1, s1, s2) */
#define FRACTION_BITS 13                          /* of y and z */
#define HIGH_MODULUS  ((2 * Q - 2) >> ALPHA_BITS) /* of high parts of w, and of hints */

/* An attempt succeeds one time in six or better, so a sound key needs more with chance 2^-263. */
#define MAX_ATTEMPTS 1000

#define SEED_BYTES      32 /* xi, rho and the signing key K */
#define LONG_SEED_BYTES 64 /* sigma, and the seed of the masks */
#define MU_BYTES        32 /* the hash of the public key and the message */

#define PACKED_BYTES(width) (N / 8 * (width))

/* pk: rho, then b1 if D is 1, or else NTT(-2b). */
#define B_BITS   (16 - D)
#define PK_B(i)  (SEED_BYTES + (i) * PACKED_BYTES(B_BITS))
#define PK_BYTES PK_B(K)

/* sk: pk, 1 - s1, 1 + D - s2, and K. */
#define S1_BITS  2
#define S2_BITS  (2 + D)
#define SK_S1(j) (PK_BYTES + (j) * PACKED_BYTES(S1_BITS))
#define SK_S2(i) (SK_S1(L - 1) + (i) * PACKED_BYTES(S2_BITS))
#define SK_KEY   SK_S2(K)

/* Signature: c, the low bytes of z1, the lengths of two rANS streams, the streams, and zeros. */
#define CHALLENGE_BYTES PACKED_BYTES(1)
#define SIG_LOW         CHALLENGE_BYTES
#define SIG_LENGTHS     (SIG_LOW + L * N)
#define SIG_STREAMS     (SIG_LENGTHS + 2)

#endif
