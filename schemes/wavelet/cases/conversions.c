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

void conversion_cases(const sample samples[SAMPLE_COUNT]) {
    lengthen_cases(samples);
    code_cases(samples, (paper_code){"code_2tmr", "compress_2tmr", "decompress_2tmr", encode_2tmr});
    code_cases(samples, (paper_code){"code_3tmr", "compress_3tmr", "decompress_3tmr", encode_3tmr});
}
