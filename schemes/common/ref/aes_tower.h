/* SPDX-License-Identifier: MIT */
/* Written by tools/tables/aes.py; do not edit. aes_sbox.h explains these maps. */

/* clang-format off */

#define AES_TO_TOWER(x) { \
    x[0] ^ x[1] ^ x[6], \
    x[2] ^ x[3] ^ x[6] ^ x[7], \
    x[2] ^ x[4] ^ x[7], \
    x[1] ^ x[2] ^ x[6] ^ x[7], \
    x[1] ^ x[2] ^ x[3] ^ x[5] ^ x[7], \
    x[1] ^ x[4] ^ x[5] ^ x[6], \
    x[2] ^ x[3], \
    x[5] ^ x[7], \
}

#define AES_FROM_TOWER_THEN_LINEAR(x) { \
    x[0] ^ x[1] ^ x[5] ^ x[6], \
    x[0] ^ x[7], \
    x[0] ^ x[1] ^ x[2] ^ x[4] ^ x[5], \
    x[0] ^ x[1], \
    x[0] ^ x[2] ^ x[3] ^ x[4] ^ x[7], \
    x[1] ^ x[2] ^ x[3] ^ x[7], \
    x[4] ^ x[5] ^ x[7], \
    x[1] ^ x[2] ^ x[7], \
}

#define AES_SQUARE_TIMES_NORM(x) { \
    x[1] ^ x[2], \
    x[0], \
    x[0] ^ x[1] ^ x[3], \
    x[0] ^ x[1], \
}
