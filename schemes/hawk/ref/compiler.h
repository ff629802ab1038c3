/* SPDX-License-Identifier: MIT */
/* What this code asks of its compiler. As gcc and clang do, all of it takes >> to round a negative
 * number down, and a conversion to a signed type to wrap. */
#ifndef HAWK_COMPILER_H
#define HAWK_COMPILER_H

#if __BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__
#error "words are taken to lie in memory with their low byte first"
#endif

/* Keeps a function's name in profiles, and its arrays out of its caller's frame. */
#define NOINLINE __attribute__((noinline))

#endif
