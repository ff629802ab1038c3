/* SPDX-License-Identifier: MIT */
/* A rANS encoder that can also write what the scheme forbids. */
#ifndef HAETAE_CASES_ENCODER_H
#define HAETAE_CASES_ENCODER_H

#include "cases.h"
#include "rans.h"

#define STREAM_ROOM (CRYPTO_BYTES - SIG_STREAMS) /* for both streams */
#define LOW_STATE   (UINT32_C(1) << 23)
#define HIGH_STATE  (UINT32_C(1) << 31) /* a state is in [LOW_STATE, HIGH_STATE) */

typedef enum { Z_STREAM, HINT_STREAM } stream_kind;

/* A decoder that overlooks the flaw finds the right values. */
typedef enum {
    NO_FLAW,
    LOW_FIRST_STATE,
    HIGH_FIRST_STATE, /* most values have no such encoding, and then get the right one */
    WRONG_LAST_STATE,
    SPARE_BYTE,
} stream_flaw;

typedef struct {
    uint8_t bytes[2 * L * N];
    size_t length;
} stream;

/* The state from which a decoder takes this symbol, and is left with x. */
uint32_t encode_symbol(uint32_t x, const rans_symbol *s);

/* Of z1, or of hints as signed numbers. Returns false if a value has no symbol. */
bool encode_stream(stream *out, stream_kind kind, const poly values[], stream_flaw flaw);

/* w1 - High(u), as the signed number of least magnitude. */
int32_t signed_hint(int32_t w1, int32_t u);

#endif
