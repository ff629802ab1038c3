#include "packed.h"
#include "pqrig_byte_order.h"
#include "public_key.h"
#include "row.h"

static bool are_valid(const uint8_t *bytes, const uint8_t *end) {
    uint32_t excess = 0;
#pragma GCC unroll 4
    for (; end - bytes >= 4; bytes += 4) {
        /* A byte is 243 or more if it has its top bit, and its other seven reach 128 with 13. */
        const uint32_t four = load_le32(bytes);
        excess |= four & ((four & 0x7f7f7f7f) + 0x0d0d0d0d);
    }
    for (; bytes < end; bytes++)
        excess |= byte_digits[*bytes] & NOT_DIGITS;
    return !(excess & 0x80808080);
}

bool add_key_rows(trits sum[WORDS(R)], const trits x[WORDS(K)], const uint8_t *pk) {
    trits row[ROOM(R)];
    for (size_t i = 0; i < K; i++) {
        const unsigned factor = trit_at(x, i);
        if (factor ? !read_key_row(row, pk, i)
                   : !are_valid(pk + i * R / 5, pk + PACKED((i + 1) * R)))
            return false;
        add_multiple(sum, factor, row, WORDS(R));
    }
    return key_ends_well(pk);
}
