/* SPDX-License-Identifier: MIT */
/* Each search leaves its signature in `d`. */
#include "draft.h"
#include "pqrig_byte_order.h"
#include "tables.h"

#define ALPHA    (1 << ALPHA_BITS)
#define COUNT(a) (sizeof(a) / sizeof *(a))

static const char *const stream_names[] = {"z1", "the hints"};
static draft d;

/* Well within every bound. */
static void start_ordinary(uint32_t seed) {
    start_draft(&d, seed, 400, 1);
}

static bool is_short_and_fits(void) {
    return encode_draft(&d) && d.used <= CRYPTO_BYTES && draft_norm(&d) <= B2_SQUARED;
}

static bool finish(void) {
    answer_challenge(&d);
    return is_short_and_fits();
}

static void set_signature(void) {
    case_signature(d.sig, CRYPTO_BYTES, d.m, d.mlen);
}

static void search(bool (*test)(uint32_t, void *), void *argument) {
    case_search(test, argument);
    set_signature();
}

/* The norm is spread over all polynomials, and no coefficient of z1 or z2 that begins or ends one
 * is zero. So a sum that leaves any of those out is too small. */
static bool has_norm(uint32_t seed, void *argument) {
    const int64_t wanted = *(const int64_t *)argument;
    const int32_t large = 256 * (CUT_Z - 1);
    start_draft(&d, seed, 127, 0);
    for (unsigned at = 0; at < wanted * L / DIMENSION / (large * large); at++)
        d.z1[at % L].at[at / L] = at / L % 2 ? large : -large;

    find_commitment(&d);
    int64_t missing = wanted - draft_norm(&d);
    for (unsigned at = 0; at < K * N; at++) {
        const int32_t z2 = d.z2[at % K].at[at / K];
        for (int32_t size = CUT_H - 1; size > 0; size--) {
            const int32_t hint = at / K % 2 ? size : -size, change = hint * ALPHA / 2;
            if (change * (2 * z2 + change) <= missing) {
                missing -= change * (2 * z2 + change);
                d.h[at % K].at[at / K] = hint;
                break;
            }
        }
    }
    answer_challenge(&d);
    if (!move_norm_to(&d, wanted))
        return false;
    for (unsigned i = 0; i < DIMENSION; i++) {
        const poly *z = i < L ? &d.z1[i] : &d.z2[i - L];
        if (z->at[0] == 0 || z->at[N - 1] == 0)
            return false;
    }
    return encode_draft(&d) && d.used <= CRYPTO_BYTES;
}

static void norms(void) {
    search(has_norm, &(int64_t){B2_SQUARED});
    case_accept("the squared norm is at its bound");
    search(has_norm, &(int64_t){B2_SQUARED + 1});
    case_refuse("the squared norm is 1 above its bound");
}

static bool has_every_symbol(uint32_t seed, void *unused) {
    (void)unused;
    start_draft(&d, seed, HAETAE_SET == 120 ? 127 : 400, 0); /* for a length in range */
    for (int32_t high = -CUT_Z; high <= CUT_Z; high++) {
        d.z1[1].at[CUT_Z + high] = 256 * high - 128;
        d.z1[L - 1].at[N - 1 - CUT_Z + high] = 256 * high + 127;
    }
    for (int32_t hint = -CUT_H; hint <= CUT_H; hint++)
        d.h[0].at[CUT_H + hint] = d.h[K - 1].at[N - 1 - CUT_H + hint] = hint;
    bool kept = finish();
    for (int32_t hint = -CUT_H; hint <= CUT_H; hint++)
        kept &= d.h[0].at[CUT_H + hint] == hint && d.h[K - 1].at[N - 1 - CUT_H + hint] == hint;
    return kept;
}

static bool has_in_u(uint32_t seed, void *wanted) {
    start_ordinary(seed);
    answer_challenge(&d);
    for (unsigned at = 0; at < K * N; at++)
        if (d.u[at / N].at[at % N] == *(int32_t *)wanted)
            return is_short_and_fits();
    return false;
}

/* High parts wrap to 0 from 2q - 2 - alpha / 2 on, since alpha divides 2q - 2. */
static void values_and_rounding(void) {
    search(has_every_symbol, NULL);
    case_accept("every hint, and every high part of z1 with the least and greatest low part");

    int32_t edges[] = {0,         1,        ALPHA / 2 - 1,         ALPHA / 2,
                       Q - 1,     Q,        2 * Q - 3 - ALPHA / 2, 2 * Q - 2 - ALPHA / 2,
                       2 * Q - 2, 2 * Q - 1};
    for (size_t i = 0; i < COUNT(edges); i++) {
        search(has_in_u, &edges[i]);
        case_accept("a coefficient of A z1 - q c j is %d modulo 2q", (int)edges[i]);
    }
}

static bool has_wrong_bit(uint32_t seed, void *argument) {
    const unsigned bit = *(const unsigned *)argument;
    start_ordinary(seed);
    d.wrong_bits[bit / 8] = (uint8_t)(1 << bit % 8);
    return finish();
}

#if TAU == N / 2
/* The hash has as many ones as zeros, so its first bit decides whether it is complemented. */
static bool has_balanced_hash(uint32_t seed, void *first_bit) {
    start_ordinary(seed);
    if (!finish())
        return false;
    uint8_t bits[CHALLENGE_BYTES];
    shake256_inc_absorb(&d.commitment, d.mu, MU_BYTES);
    shake256_inc_finalize(&d.commitment);
    shake256_inc_squeeze(bits, sizeof bits, &d.commitment);
    int weight = 0;
    for (size_t at = 0; at < sizeof bits; at++)
        weight += __builtin_popcount(bits[at]);
    return weight == TAU && bits[0] % 2 == *(int *)first_bit;
}
#endif

static void challenges(void) {
    unsigned bits[] = {0, N / 2, N - 1};
    for (size_t i = 0; i < COUNT(bits); i++) {
        search(has_wrong_bit, &bits[i]);
        case_refuse("c differs from the hash in bit %u alone", bits[i]);
    }
#if TAU == N / 2
    for (int bit = 0; bit < 2; bit++) {
        search(has_balanced_hash, &bit);
        case_accept("the challenge's hash has weight %d and begins with %d", TAU, bit);
    }
#endif
}

typedef struct {
    stream_kind kind;
    stream_flaw flaw;
} flaw_wish;

static bool has_flaw(uint32_t seed, void *argument) {
    const flaw_wish *wish = argument;
    start_ordinary(seed);
    d.flaws[wish->kind] = wish->flaw;
    if (!finish())
        return false;
    const uint32_t state = load_le32(d.streams[wish->kind].bytes);
    return (state < LOW_STATE) == (wish->flaw == LOW_FIRST_STATE) &&
           (state >= HIGH_STATE) == (wish->flaw == HIGH_FIRST_STATE);
}

typedef struct {
    uint32_t first_state;
    stream_flaw flaw;
    unsigned count;
    int32_t highs[5]; /* the first `count` high parts */
} state_wish;

/* The outermost symbols have one slot each, the first and the last. Four of them set the low bits
 * of the state, which leaves 15 to the search. Symbols of many frequencies vary those. */
static bool has_first_state(uint32_t seed, void *argument) {
    const state_wish *wish = argument;
    start_ordinary(seed);
    for (unsigned n = 0; n < 48; n++)
        d.z1[0].at[n] = n < wish->count ? 256 * wish->highs[n] : draw_centred(1100);
    d.flaws[Z_STREAM] = wish->flaw;
    stream *const z = &d.streams[Z_STREAM];
    return encode_stream(z, Z_STREAM, d.z1, wish->flaw) &&
           load_le32(z->bytes) == wish->first_state && finish();
}

static void stream_states(void) {
    state_wish edges[] = {{LOW_STATE, NO_FLAW, 4, {-CUT_Z, -CUT_Z, -CUT_Z, -CUT_Z}},
                          {LOW_STATE - 1, LOW_FIRST_STATE, 4, {CUT_Z, CUT_Z, CUT_Z, CUT_Z}},
                          {HIGH_STATE - 1, NO_FLAW, 4, {CUT_Z, CUT_Z, CUT_Z, CUT_Z}},
                          {HIGH_STATE, HIGH_FIRST_STATE, 4, {-CUT_Z, -CUT_Z, -CUT_Z, -CUT_Z}}};
    for (size_t i = 0; i < COUNT(edges); i++) {
        search(has_first_state, &edges[i]);
        (edges[i].flaw ? case_refuse : case_accept)("the stream of z1 begins in state %#lx",
                                                    (unsigned long)edges[i].first_state);
    }

    /* A decoder that does not read the byte takes CUT_Z for the second high part. */
    const uint32_t before = encode_symbol(LOW_STATE - 1, &z_symbols[CUT_Z]);
    search(has_first_state, &(state_wish){before, NO_FLAW, 5, {0, CUT_Z - 1, CUT_Z, CUT_Z, CUT_Z}});
    case_accept("a symbol leaves the state at 2^23 - 1, so that a byte must be read");

    static const char *const flaw_names[] = {
        [LOW_FIRST_STATE] = "begins in a state below 2^23",
        [HIGH_FIRST_STATE] = "begins in a state of 2^31 or more",
        [WRONG_LAST_STATE] = "ends in state 2^23 + 1",
        [SPARE_BYTE] = "has a zero byte left over",
    };
    for (stream_kind kind = Z_STREAM; kind <= HINT_STREAM; kind++) {
        for (stream_flaw flaw = LOW_FIRST_STATE; flaw <= SPARE_BYTE; flaw++) {
            search(has_flaw, &(flaw_wish){kind, flaw});
            case_refuse("the stream of %s %s", stream_names[kind], flaw_names[flaw]);
        }
    }
}

/* Makes values unlikely, each by less than a byte, until the stream is so long. */
static void lengthen(stream_kind kind, size_t length) {
    poly *const values = kind == Z_STREAM ? d.z1 : d.h;
    const unsigned polys = kind == Z_STREAM ? L : K;
    const int32_t unlikely = kind == Z_STREAM ? 650 : 3 * 512 / ALPHA;
    for (unsigned at = 0;; at++) {
        CASE_REQUIRE(encode_stream(&d.streams[kind], kind, values, NO_FLAW));
        if (d.streams[kind].length >= length)
            return;
        CASE_REQUIRE(at < polys * N);
        values[at % polys].at[at / polys] = at / polys % 2 ? unlikely : -unlikely;
    }
}

static bool is_shortest(uint32_t seed, void *unused) {
    (void)unused;
    start_draft(&d, seed, 127, 0);
    lengthen(Z_STREAM, MIN_Z_BYTES);
    return finish();
}

typedef struct {
    stream_kind kind;
    size_t total;         /* bytes in both streams */
    bool ends_in_message; /* the message is the last of those bytes */
} length_wish;

/* What the other stream leaves, or else the most that a length byte allows. */
static size_t share_of(const length_wish *wish) {
    const size_t left = wish->total - d.streams[!wish->kind].length;
    const size_t most = (wish->kind == Z_STREAM ? MIN_Z_BYTES : MIN_HINT_BYTES) + UINT8_MAX;
    return left < most ? left : most;
}

static bool has_length(uint32_t seed, void *argument) {
    const length_wish *wish = argument;
    const stream *const hints = &d.streams[HINT_STREAM];
    start_draft(&d, seed, 127, 0);
    lengthen(Z_STREAM, MIN_Z_BYTES);
    lengthen(HINT_STREAM, MIN_HINT_BYTES);
    lengthen(wish->kind, share_of(wish) - seed % 4); /* the challenge will change a few hints */
    d.m[0] = hints->bytes[hints->length - 1];
    d.mlen = wish->ends_in_message;
    answer_challenge(&d);
    return encode_draft(&d) && draft_norm(&d) <= B2_SQUARED &&
           d.streams[wish->kind].length == share_of(wish) &&
           (!wish->ends_in_message || d.m[0] == d.sig[d.used - 1]);
}

static void stream_lengths(void) {
    for (stream_kind kind = Z_STREAM; kind <= HINT_STREAM; kind++) {
        search(has_length, &(length_wish){kind, STREAM_ROOM, false});
        CASE_REQUIRE(d.used == CRYPTO_BYTES || (kind == HINT_STREAM && d.used < CRYPTO_BYTES));
        case_accept("the stream of %s is as long as it can be", stream_names[kind]);
    }

    search(has_length, &(length_wish){Z_STREAM, STREAM_ROOM + 1, true});
    CASE_REQUIRE(d.used == CRYPTO_BYTES + 1);
    case_refuse("the streams end one byte past the signature, where the message has that byte");

    /* More than a word is missing, since some targets see no stray read within one. */
    case_search(has_length, &(length_wish){Z_STREAM, STREAM_ROOM + OVERRUN, false});
    CASE_REQUIRE(d.used == CRYPTO_BYTES + OVERRUN && d.sig[SIG_LENGTHS + HINT_STREAM] >= OVERRUN);
    d.sig[SIG_LENGTHS + HINT_STREAM] -= OVERRUN;
    set_signature();
    case_refuse("the stream of the hints ends with the signature, and lacks %d bytes", OVERRUN);
}

static void padding(void) {
    search(is_shortest, NULL);
    case_accept("the streams are as short as they can be");

    const size_t places[] = {d.used, (d.used + CRYPTO_BYTES) / 2, CRYPTO_BYTES - 1};
    for (size_t i = 0; i < COUNT(places); i++) {
        d.sig[places[i]] = i % 2 ? 0x80 : 1;
        set_signature();
        case_refuse("byte %zu, which is padding, is not zero", places[i]);
        d.sig[places[i]] = 0;
    }
    case_signature(d.sig, CRYPTO_BYTES - 1, d.m, d.mlen);
    case_refuse("the padding is a byte too short");
    case_signature(d.sig, CRYPTO_BYTES + 1, d.m, d.mlen);
    case_refuse("the padding is a byte too long");
}

void craft_verifier_cases(void) {
    set_draft_key();
    norms();
    values_and_rounding();
    challenges();
    stream_states();
    stream_lengths();
    padding();
}
