/* The AES of liboqs in counter mode, on pqrig's. */
#ifndef PQRIG_OQS_AES_H
#define PQRIG_OQS_AES_H

#include <aes.h>
#include <oqs/common.h>

static inline void OQS_AES128_CTR_inc_init(const uint8_t *key, void **schedule) {
    if (!(*schedule = malloc(sizeof(aes128ctx)))) {
        abort();
    }
    aes128_ecb_keyexp(*schedule, key);
}

/* The IV has 12 bytes, or 16 of which the last four are the counter, high byte first. */
static inline void OQS_AES128_CTR_inc_stream_iv(const uint8_t *iv, size_t iv_length,
                                                const void *schedule, uint8_t *out, size_t length) {
    uint8_t counter[16] = {0}, block[16];
    memcpy(counter, iv, iv_length);
    for (size_t done = 0; done < length; done += sizeof block) {
        aes128_ecb(block, counter, 1, schedule);
        memcpy(out + done, block, length - done < sizeof block ? length - done : sizeof block);
        for (int i = 15; i >= 12 && ++counter[i] == 0; i--) {
        }
    }
}

#define OQS_AES128_free_schedule free

#endif
