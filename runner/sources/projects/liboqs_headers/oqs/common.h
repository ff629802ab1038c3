/* What code written for liboqs expects of its <oqs/common.h> and <oqs/rand.h>. */
#ifndef PQRIG_OQS_COMMON_H
#define PQRIG_OQS_COMMON_H

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#define OQS_API

typedef enum { OQS_ERROR = -1, OQS_SUCCESS = 0 } OQS_STATUS;

void OQS_randombytes(uint8_t *out, size_t length);

#define OQS_MEM_malloc        malloc
#define OQS_MEM_calloc        calloc
#define OQS_MEM_insecure_free free

static inline void OQS_MEM_cleanse(void *data, size_t length) {
    memset(data, 0, length);
    __asm__ volatile("" : : "r"(data) : "memory");
}

static inline void OQS_MEM_secure_free(void *data, size_t length) {
    if (data) {
        OQS_MEM_cleanse(data, length);
        free(data);
    }
}

#endif
