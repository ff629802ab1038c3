/* SPDX-License-Identifier: MIT */
/* Cases for the verifiers. One that reads the whole key is slow, so few signatures get that far. */
#include "cases.h"

#define LANES 4 /* the most columns that a verifier is likely to take together */

/* As a signature if its vector has K trits, and otherwise as a long one. */
static void give(const sample *x, size_t count, signature sig) {
    if (count == K) {
        case_signature(sig.bytes, sig.length, x->m, x->mlen);
    } else {
        case_value("m", x->m, x->mlen);
        case_value("long_sig", sig.bytes, sig.length);
    }
}

static void give_both(const sample *x) {
    give(x, K, signature_of(x, K, 0));
    give(x, N, signature_of(x, N, 0));
}

static void weight_cases(const sample samples[SAMPLE_COUNT]) {
    give_both(&samples[EVERY_GROUP]);
    case_accept("the code has every codeword, and no padding");
    give_both(&samples[ONE_TOO_LIGHT]);
    case_refuse("the weight is %d", WEIGHT - 1);
    give_both(&samples[LONGEST]);
    case_accept("all zeros are in s, and the signature has %d bytes", SIG_BYTES);
    give_both(&samples[ONE_TOO_HEAVY]);
    case_refuse("the weight is %d", WEIGHT + 1);
    give_both(&samples[ENDS_IN_ZERO]);
    case_accept("the zeros are in u, the code ends in a zero byte, and the message is empty");
}

static void length_cases(const sample samples[SAMPLE_COUNT], size_t count) {
    const sample *x = &samples[ENDS_IN_ZERO];
    signature sig = signature_of(x, count, 0);
    CASE_REQUIRE(sig.bytes[sig.length - 1] == 0 && x->mlen == 0);
    const size_t lengths[] = {sig.length - 1, SALT_BYTES, SALT_BYTES - 1, 0};
    for (size_t i = 0; i < sizeof lengths / sizeof *lengths; i++) {
        sig.length = lengths[i];
        give(x, count, sig);
        case_refuse("the signature is cut to %zu bytes", sig.length);
    }

    x = &samples[EVERY_GROUP];
    sig = signature_of(x, count, 0);
    case_value("m", x->m, x->mlen); /* in a signed message, the byte would belong to m */
    case_value(count == K ? "sig" : "long_sig", sig.bytes, sig.length + 1);
    case_refuse("a zero byte follows the signature");
}

static void padding_cases(const sample *x, size_t count) {
    for (unsigned place = 1; place <= 7; place += 6) {
        signature sig = signature_of(x, count, 0);
        sig.bytes[CODE_END(sig) - 1] = FORMAT_2023 ? 1 << place : 0x80 >> place;
        give(x, count, sig);
        case_refuse("bit %u of the padding is set", place);
    }
}

/* A lax verifier may drop the filler or count it, so one word has the weight each way. */
static void filler_cases(const sample samples[SAMPLE_COUNT], size_t count) {
    const size_t filler = 3 * CEILING(count, 3) - count;
    for (size_t i = 0; i < filler; i++) {
        for (int counts = 0; counts <= 1; counts++) {
            sample x = samples[counts ? ONE_TOO_LIGHT : EVERY_GROUP];
            x.e[N + i] = (uint8_t)(1 + counts);
            give(&x, count, signature_of(&x, count, filler));
            case_refuse("trit %zu of the filler is %d%s", i + 1, x.e[N + i],
                        counts ? ", and makes up the weight" : "");
        }
    }
}

/* The last trit is a zero, whose two bits lie on either side of the start of the last byte. */
static void left_over_case(const sample *x) {
    signature sig = signature_of(x, N, 0);
    CASE_REQUIRE(x->e[N - 1] == 0);
    sig.bytes[CODE_END(sig) - 2] |= 0x80;
    sig.bytes[CODE_END(sig) - 1] |= 0x01;
    give(x, N, sig);
    case_refuse("the last trit is coded as 3");
}

static void encoding_cases(const sample samples[SAMPLE_COUNT]) {
    length_cases(samples, K);
    length_cases(samples, N);
    /* A verifier that takes a decoder's failure for a length of zero would accept it. */
    case_value("sm", samples[SIGNS_ITSELF].m, samples[SIGNS_ITSELF].mlen);
    case_refuse("a malformed signature fits the whole signed message");
    padding_cases(&samples[ENDS_IN_ZERO], N);
    if (!FORMAT_2023) {
        padding_cases(&samples[ENDS_IN_ZERO], K);
        filler_cases(samples, K);
        filler_cases(samples, N);
    } else if (N % 3 != 0) {
        /* The submission's verifier checks neither this nor the padding, so only long signatures,
         * which it does not have, are held to them. */
        left_over_case(&samples[ENDS_IN_ZERO]);
    }
}

static bool is_near_an_end(size_t column, size_t columns) {
    return column < LANES || (column < columns && column >= columns - LANES);
}

/* A change of sign in u keeps the weight and breaks one equation. If that is among the first, it
 * breaks just one of the secret combinations too. */
static void syndrome_cases(const sample *valid) {
    for (size_t i = 0; i < R; i++) {
        if (!(is_near_an_end(i, WAVE_COLUMNS) || is_near_an_end(i, 97) || i == R - 1))
            continue;
        sample x = *valid;
        CASE_REQUIRE(x.e[i] != 0);
        x.e[i] = 3 - x.e[i];
        give(&x, N, signature_of(&x, N, 0));
        case_refuse("trit %zu of the syndrome is wrong", i);
    }
}

void verifier_cases(const sample samples[SAMPLE_COUNT]) {
    weight_cases(samples);
    encoding_cases(samples);
    syndrome_cases(&samples[EVERY_GROUP]);
}
