/* SPDX-License-Identifier: MIT */
/* Four Keccak-f[1600] states, permuted at once. They are called ways, as "lane" is taken. */
#ifndef PQRIG_KECCAKF1600X4_H
#define PQRIG_KECCAKF1600X4_H

#include <stdint.h>

#define KECCAK_WAYS 4

/* lanes[x + 5y][way] is lane (x, y) of one way. All zeros is four empty states. */
typedef struct {
    _Alignas(32) uint64_t lanes[25][KECCAK_WAYS];
} keccakx4_state;

void keccakx4_permute(keccakx4_state *state);

/* These touch one way only. Offsets count bytes of its state, and offset + length <= 200. */
void keccakx4_xor_bytes(keccakx4_state *state, unsigned way, const uint8_t *data, unsigned offset,
                        unsigned length);
void keccakx4_extract_bytes(const keccakx4_state *state, unsigned way, uint8_t *data,
                            unsigned offset, unsigned length);

#endif
