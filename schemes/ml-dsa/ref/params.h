/* SPDX-License-Identifier: MIT */
/* The parameters of FIPS 204's table 1, and the layout of keys and signatures.
 * Only macros, so that assembly can include it. */
#ifndef ML_DSA_PARAMS_H
#define ML_DSA_PARAMS_H

#define N         256     /* polynomials are taken modulo x^N + 1 */
#define Q         8380417 /* 2^23 - 2^13 + 1 */
#define Q_BITS    23
#define D         13       /* low bits of t that the public key drops */
#define ZETA      1753     /* of order 2N modulo Q */
#define Q_INVERSE 58728449 /* 1 / Q modulo 2^32, for Montgomery reduction */
#define N_INVERSE (Q - (Q - 1) / N)

#if ML_DSA_SET == 44
#define K        4   /* rows of A */
#define L        4   /* columns of A */
#define ETA      2   /* bound on s1 and s2 */
#define TAU      39  /* nonzero coefficients of a challenge */
#define LAMBDA   128 /* collision strength of the commitment hash */
#define OMEGA    80  /* most hints in a signature */
#define Z_BITS   18
#define W1_RANGE 44 /* high bits lie in [0, W1_RANGE) */
#elif ML_DSA_SET == 65
#define K        6
#define L        5
#define ETA      4
#define TAU      49
#define LAMBDA   192
#define OMEGA    55
#define Z_BITS   20
#define W1_RANGE 16
#elif ML_DSA_SET == 87
#define K        8
#define L        7
#define ETA      2
#define TAU      60
#define LAMBDA   256
#define OMEGA    75
#define Z_BITS   20
#define W1_RANGE 16
#else
#error "define ML_DSA_SET as 44, 65 or 87"
#endif

#define BETA   (TAU * ETA)         /* bound on c s1 and c s2 */
#define GAMMA1 (1 << (Z_BITS - 1)) /* y is uniform in (-GAMMA1, GAMMA1] */
#define GAMMA2 ((Q - 1) / (2 * W1_RANGE))

/* An attempt succeeds about once in five at worst, so a sound key never gets this far (appendix C).
 * The index of a mask stays within its two bytes. */
#define MAX_ATTEMPTS 1000

/* Bits in an encoded coefficient. */
#define T1_BITS (Q_BITS - D)
#define T0_BITS D
#if ETA == 2
#define S_BITS 3
#else
#define S_BITS 4
#endif
#if W1_RANGE == 44
#define W1_BITS 6
#else
#define W1_BITS 4
#endif

#define ENCODED(bits) (N / 8 * (bits)) /* bytes in a polynomial */
#define SEED_BYTES    32               /* xi, rho, K and rnd */
#define DIGEST_BYTES  64               /* rho', rho'', tr and mu */
#define C_TILDE_BYTES (LAMBDA / 4)

/* pkEncode, algorithm 22. */
#define PK_RHO   0
#define PK_T1(i) (SEED_BYTES + (i) * ENCODED(T1_BITS))
#define PK_BYTES PK_T1(K)

/* skEncode, algorithm 24. */
#define SK_RHO   0
#define SK_K     SEED_BYTES
#define SK_TR    (SK_K + SEED_BYTES)
#define SK_S1(j) (SK_TR + DIGEST_BYTES + (j) * ENCODED(S_BITS))
#define SK_S2(i) SK_S1(L + (i))
#define SK_T0(i) (SK_S2(K) + (i) * ENCODED(T0_BITS))
#define SK_BYTES SK_T0(K)

/* sigEncode, algorithm 26. */
#define SIG_C_TILDE 0
#define SIG_Z(j)    (C_TILDE_BYTES + (j) * ENCODED(Z_BITS))
#define SIG_H       SIG_Z(L)
#define SIG_BYTES   (SIG_H + OMEGA + K)

#endif
