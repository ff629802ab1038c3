/* The checksum iterates the Salsa20 core (Bernstein, "Salsa20 specification"), whose key is the
 * state's first half, on blocks of 16 bytes. No library offers that core with a free counter. */
#include <string.h>

#include "api.h"
#include "pqrig_byte_order.h"

#define BLOCK_BYTES 16

static void add_rotate_xor(uint32_t *target, uint32_t a, uint32_t b, unsigned bits) {
    *target ^= (a + b) << bits | (a + b) >> (32 - bits);
}

static void quarter_round(uint32_t y[16], int a, int b, int c, int d) {
    add_rotate_xor(&y[b], y[a], y[d], 7);
    add_rotate_xor(&y[c], y[b], y[a], 9);
    add_rotate_xor(&y[d], y[c], y[b], 13);
    add_rotate_xor(&y[a], y[d], y[c], 18);
}

static void absorb(uint8_t state[64], const uint8_t block[BLOCK_BYTES]) {
    static const uint8_t constants[] = "expand 32-byte k";
    uint32_t input[16], y[16];
    for (int i = 0; i < 4; i++) {
        input[5 * i] = load_le32(constants + 4 * i);
        input[1 + i] = load_le32(state + 4 * i);
        input[6 + i] = load_le32(block + 4 * i);
        input[11 + i] = load_le32(state + 16 + 4 * i);
    }
    memcpy(y, input, sizeof y);
    for (int double_round = 0; double_round < 10; double_round++) {
        for (int d = 0; d < 16; d += 5) { /* columns, each from its word on the diagonal */
            quarter_round(y, d, (d + 4) % 16, (d + 8) % 16, (d + 12) % 16);
        }
        for (int r = 0; r < 4; r++) {
            quarter_round(y, 5 * r, 4 * r + (r + 1) % 4, 4 * r + (r + 2) % 4, 4 * r + (r + 3) % 4);
        }
    }
    for (int i = 0; i < 16; i++) {
        store_le32(state + 4 * i, y[i] + input[i]);
    }
}

int crypto_checksum(uint8_t *next, const uint8_t *state, const uint8_t *data, size_t length) {
    uint8_t last[BLOCK_BYTES] = {0};
    size_t rest = length % BLOCK_BYTES;
    memcpy(next, state, 64);
    for (size_t at = 0; at < length - rest; at += BLOCK_BYTES) {
        absorb(next, data + at);
    }
    memcpy(last, data + length - rest, rest);
    last[rest] = 1;
    next[0] ^= 1;
    absorb(next, last);
    return 0;
}
