/* SPDX-License-Identifier: MIT */
/* Zeroising secrets, as section 3.6.3 of FIPS 204 asks of intermediate values. */
#ifndef PQRIG_WIPE_H
#define PQRIG_WIPE_H

#include <stddef.h>

/* A memset that is kept although nothing reads its result: the compiler must assume that the empty
 * asm does. Copies in registers and their spills are out of its reach. */
static inline void pqrig_wipe(void *data, size_t length) {
    __builtin_memset(data, 0, length);
    __asm__ volatile("" : : "r"(data) : "memory");
}

#define PQRIG_WIPE(object) pqrig_wipe(&(object), sizeof(object))

#endif
