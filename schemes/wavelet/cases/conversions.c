/* SPDX-License-Identifier: MIT */
/* Cases for the operations that turn one encoding of a signature into another. */
#include "cases.h"
#include "codes.h"

static void give_detached(const sample *x, signature sig, size_t length) {
    case_value("m", x->m, x->mlen);
    case_value("sig", sig.bytes, length);
}

static void lengthen_cases(const sample samples[SAMPLE_COUNT]) {
    const sample *x = &samples[LONGEST];
    signature sig = signature_of(x, K, 0);
    const signature long_sig = signature_of(x, N, 0);
    give_detached(x, sig, sig.length);
    case_value("long_sig", long_sig.bytes, long_sig.length);
    case_answer("lengthen", "all zeros are in s");

    x = &samples[EVERY_GROUP];
    sig = signature_of(x, K, 0);
    give_detached(x, sig, sig.length + 1);
    case_failure("lengthen", "a zero byte follows the signature");
    give_detached(x, sig, 0);
    case_failure("lengthen", "the signature is empty");

    x = &samples[ONE_TOO_LIGHT];
    sig = signature_of(x, K, 0);
    give_detached(x, sig, sig.length);
    case_failure("lengthen", "the weight is %d", WEIGHT - 1);
}

typedef struct {
    const char *value, *compress, *decompress;
    size_t (*encode)(uint8_t *out, size_t capacity, const trits *v, size_t count);
} paper_code;

static void code_cases(const sample samples[SAMPLE_COUNT], paper_code c) {
    trits s[ROOM(K)];
    uint8_t code[WAVE_LONG_BYTES] = {0};
    size_t length = 0;
    for (size_t i = EVERY_GROUP; i <= LONGEST; i++) {
        const char *label = i == LONGEST ? "all zeros are in s" : "s has every group of trits";
        to_planes(s, samples[i].e + R, K);
        length = c.encode(code, sizeof code - 1, s, K);
        CASE_REQUIRE(length > 0);
        for (int decompresses = 0; decompresses <= 1; decompresses++) {
            case_value("vector", s, WAVE_VECTOR_BYTES);
            case_value(c.value, code, length);
            case_answer(decompresses ? c.decompress : c.compress, "%s", label);
        }
    }
    code[length] = 0;
    case_value(c.value, code, length + 1);
    case_failure(c.decompress, "a zero byte follows the code");
    case_value(c.value, code, length - 1);
    case_failure(c.decompress, "the code lacks its last byte");
    case_value(c.value, code, 0);
    case_failure(c.decompress, "the code is empty");
}

/* Twos have the densest code. After 62 zeros, a decoder that takes 20 or 50 of them in a step ends
 * one with the filler. */
static void dense_filler_case(void) {
    uint8_t digits[K + 1], code[WAVE_2TMR_BYTES];
    trits s[ROOM(K + 1)];
    for (size_t i = 0; i <= K; i++)
        digits[i] = i < 62 ? 0 : 2;
    to_planes(s, digits, K + 1);
    const size_t length = encode_2tmr(code, sizeof code, s, K + 1);
    CASE_REQUIRE(length > 0);
    case_value("code_2tmr", code, length);
    case_failure("decompress_2tmr", "the filler is the last of a run of twos");
}

void conversion_cases(const sample samples[SAMPLE_COUNT]) {
    lengthen_cases(samples);
    code_cases(samples, (paper_code){"code_2tmr", "compress_2tmr", "decompress_2tmr", encode_2tmr});
    code_cases(samples, (paper_code){"code_3tmr", "compress_3tmr", "decompress_3tmr", encode_3tmr});
    if (K % 2 != 0)
        dense_filler_case();
}
