/* SPDX-License-Identifier: MIT */
#include "packed.h"

bool append_packed(trits *v, size_t length, const uint8_t *bytes, size_t count) {
    return append_packed_by_table(v, length, bytes, count);
}
