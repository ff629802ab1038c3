/* Handling secrets. */
#ifndef WAVE_SECRET_H
#define WAVE_SECRET_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "crypto_declassify.h"

/* Whether a secret is nonzero, made public. Each caller says why it may be. */
static inline bool reveal(uint32_t secret) {
    uint32_t verdict = (secret | -secret) >> 31;
    crypto_declassify(&verdict, sizeof verdict);
    return verdict;
}

static inline void wipe(void *data, size_t length) {
    __builtin_memset(data, 0, length);
    __asm__ volatile("" : : "r"(data) : "memory");
}

#define WIPE(object) wipe(&(object), sizeof(object))

#endif
