/* SPDX-License-Identifier: MIT */
/* The crafted cases of Wavelet and Wave. A few words e = (u, s) are chosen first, and one row of
 * the public matrix is then solved for each, so that it has the syndrome of its message. */
#ifndef WAVE_CASES_H
#define WAVE_CASES_H

#include "api.h"
#include "pqrig_cases.h"

#define MESSAGE_BYTES 33

/* A word, a trit to a byte, with its salt and message. Zeros follow it: the filler of its code. */
typedef struct {
    uint8_t salt[SALT_BYTES], m[SIG_BYTES];
    size_t mlen;
    uint8_t e[N + 2];
} sample;

/* Each has the weight, unless its name says otherwise. Where the comment speaks of a code, it holds
 * for those of both s and e. */
enum {
    EVERY_GROUP,  /* it has every codeword, and no padding */
    LONGEST,      /* all zeros are in s, the signature has SIG_BYTES bytes, and m has one */
    ENDS_IN_ZERO, /* the code's last byte is a zero and seven bits of padding; m is empty */
    ONE_TOO_LIGHT,
    ONE_TOO_HEAVY,
    SIGNS_ITSELF, /* m is its own signature, with a bit of padding set */
    SAMPLE_COUNT
};

/* Every s starts with ONES ones, so that hat(s) takes the even rows among those and no others. Then
 * comes a pair for each sample: (1, 2) in that sample, and (1, 1) in the others. So one sample
 * alone takes the second row of each pair. */
#define ONES            12
#define OWN_ROW(sample) (ONES + 2 * (sample) + 1)

/* No u has a zero among so many first trits, or as its last. */
#define NONZERO_HEAD 192

typedef struct {
    size_t length;
    uint8_t bytes[WAVE_LONG_BYTES + 1];
} signature;

#define CODE_END(sig) ((sig).length - (FORMAT_2023 ? SALT_BYTES : 0))

void draw_samples(sample samples[SAMPLE_COUNT]);

/* Fills ROOM(count) words. */
void to_planes(trits *v, const uint8_t *digits, size_t count);

/* The signature whose vector is the last `count` trits of e, which is K or N, and `filler` more. */
signature signature_of(const sample *x, size_t count, size_t filler);

/* Sets pk, and both compression keys. The first rows of those are the identity matrix. */
void give_keys(const sample samples[SAMPLE_COUNT]);

/* The sample is a valid one. pk is invalid afterwards. */
void invalid_key_cases(const sample *x);

void verifier_cases(const sample samples[SAMPLE_COUNT]);
void conversion_cases(const sample samples[SAMPLE_COUNT]);

#endif
