/* SPDX-License-Identifier: MIT */
/* The x86 intrinsics up to AVX2, for files that would otherwise include <immintrin.h>.
 *
 * GCC's <immintrin.h> defines every later extension too, and parsing those takes several times as
 * long as compiling a typical file. Its parts can be had alone once their guard is defined. */
#ifndef PQRIG_AVX2_INTRINSICS_H
#define PQRIG_AVX2_INTRINSICS_H

#if defined(__clang__) || defined(_IMMINTRIN_H_INCLUDED)
#include <immintrin.h>
#else
#include <smmintrin.h>
#define _IMMINTRIN_H_INCLUDED
#include <avxintrin.h>

#include <avx2intrin.h> /* needs the types of avxintrin.h */
#undef _IMMINTRIN_H_INCLUDED
#endif

#endif
