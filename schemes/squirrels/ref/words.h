/* SPDX-License-Identifier: MIT */
/* Keys are used where they lie, as arrays of these types, which may have any address. As gcc and
 * clang do, all code here takes >> to round down, and a conversion to a signed type to wrap. */
#ifndef SQUIRRELS_WORDS_H
#define SQUIRRELS_WORDS_H

#include <stddef.h>
#include <stdint.h>

#if __BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__
#error "keys are little-endian, and are not converted"
#endif

#define IN_PLACE __attribute__((aligned(1), may_alias))

typedef uint32_t word IN_PLACE;
typedef int32_t integer IN_PLACE;
typedef double real IN_PLACE;

/* Of arrays that vector code works on. It is for speed alone. */
#ifdef __SSE2__
#define VECTOR_ALIGNMENT 32
#else
#define VECTOR_ALIGNMENT 8
#endif

#endif
