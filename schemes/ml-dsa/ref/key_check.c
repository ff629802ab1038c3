/* SPDX-License-Identifier: MIT */
#include "internal.h"
#include "pqrig_byte_order.h"
#include "pqrig_ct.h"

/* A field holds ETA - s, so at most 2 ETA, which is its top bit alone. Each step tests eight. */
bool secret_key_is_in_range(const uint8_t sk[SK_BYTES]) {
    const uint32_t top_bits = S_BITS == 3 ? 044444444 : 0x88888888;
    uint32_t excess = 0;
    for (unsigned at = SK_S1(0); at < SK_T0(0); at += S_BITS) {
        const uint32_t fields = load_le32(sk + at);
        excess |= fields & ((fields & ~top_bits) + ~top_bits); /* any lower bit carries upwards */
    }
    /* The mask is zero for every real key. */
    return !pqrig_declassify_mask(pqrig_negative_mask(-(int32_t)((excess & top_bits) >> 1)));
}
