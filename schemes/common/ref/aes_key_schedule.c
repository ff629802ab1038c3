/* SPDX-License-Identifier: MIT */
/* KeyExpansion (FIPS 197, section 5.2). */
#include "aes_internal.h"
#include "aes_sbox.h"
#include "pqrig_byte_order.h"

static uint32_t substitute_word(uint32_t word) {
    uint64_t planes[8];
    for (unsigned i = 0; i < 8; i++)
        planes[i] = word >> i;
    aes_sbox(planes);
    uint32_t result = 0;
    for (unsigned i = 0; i < 8; i++)
        result |= ((uint32_t)planes[i] & 0x01010101) << i;
    return result;
}

void pqrig_aes_expand_key(uint32_t *columns, const uint8_t *key, unsigned rounds) {
    const unsigned key_words = rounds - 6;
    for (unsigned i = 0; i < key_words; i++)
        columns[i] = load_le32(key + 4 * i);

    uint32_t round_constant = 1;
    for (unsigned i = key_words, place = 0; i < 4 * (rounds + 1); i++) {
        uint32_t word = columns[i - 1];
        if (place == 0) {
            word = substitute_word(word >> 8 | word << 24) ^ round_constant;
            round_constant = round_constant << 1 ^ (round_constant >> 7) * 0x11b;
        } else if (place == 4 && key_words == 8) {
            word = substitute_word(word);
        }
        columns[i] = columns[i - key_words] ^ word;
        if (++place == key_words)
            place = 0;
    }
}
