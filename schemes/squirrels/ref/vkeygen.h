/* SPDX-License-Identifier: MIT */
/* The state of squirrels_vkeygen_start and its kin. Callers only make room for it. */
#ifndef SQUIRRELS_VKEYGEN_H
#define SQUIRRELS_VKEYGEN_H

#include "crt.h"
#include "params.h"

typedef struct {
    integer *vk;        /* null unless a key is being made */
    size_t row, column; /* of the next word of the public key */
    field fields[SECRET_COUNT];
    crt_step steps[SECRET_COUNT];
    uint32_t fractions[PK_ROW_WORDS];
} vkeygen_state;

#endif
