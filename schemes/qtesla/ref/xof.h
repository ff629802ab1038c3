/* SPDX-License-Identifier: MIT */
/* The set's own SHAKE and cSHAKE. GenA and Enc use cSHAKE128 in both sets. */
#ifndef QTESLA_XOF_H
#define QTESLA_XOF_H

#include "fips202.h"
#include "params.h"

#if XOF_RATE == SHAKE128_RATE
typedef shake128incctx xof_state;
#define xof          shake128
#define xof_init     shake128_inc_init
#define xof_absorb   shake128_inc_absorb
#define xof_finalize shake128_inc_finalize
#define xof_squeeze  shake128_inc_squeeze
#define cxof         cshake128_simple
#else
typedef shake256incctx xof_state;
#define xof          shake256
#define xof_init     shake256_inc_init
#define xof_absorb   shake256_inc_absorb
#define xof_finalize shake256_inc_finalize
#define xof_squeeze  shake256_inc_squeeze
#define cxof         cshake256_simple
#endif

#endif
