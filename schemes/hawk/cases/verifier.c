/* SPDX-License-Identifier: MIT */
/* Each search leaves its signature in `d`, for the key that is there. */
#include <stdlib.h>

#include "draft.h"
#include "modp.h"

#define COUNT(a)    (sizeof(a) / sizeof *(a))
#define CONSTANT(c) ((poly){{c}})
#define ZERO        CONSTANT(0)

#define PK_BITS  (8 * PK_BYTES)
#define SIG_BITS (8 * SIG_BYTES)

/* With this f, each step of x1[i] away from 1 adds a bit to the code of s1. */
#define ONE_BIT_F ((2 << S1_LOW) - 2)

static draft d;

static void set_values(void) {
    case_value("pk", d.pk.bytes, PK_BYTES);
    case_signature(d.sig.bytes, SIG_BYTES, d.salt, 0);
}

static void search(bool (*test)(uint32_t, void *), void *argument) {
    case_search(test, argument);
    set_values();
}

#define VERDICT(valid, ...) ((valid) ? case_accept : case_refuse)(__VA_ARGS__)

/* The least and the greatest value of [-2^bits, 2^bits), each followed by its outer neighbour. */
static int32_t range_edge(unsigned bits, unsigned which) {
    const int32_t size = (1 << bits) - 1 + (int32_t)(which % 2);
    return which < 2 ? ~size : size;
}

static bool is_sound(void) {
    encode_x(&d);
    return leading_w1(&d) > 0 && x_norm(&d) <= MAX_X_NORM && d.sig.bits <= SIG_BITS &&
           rebuilds_s0(&d);
}

static bool is_ordinary(uint32_t seed, void *unused) {
    (void)unused;
    draw_x(&d, seed);
    return is_sound();
}

static void step_outwards(int32_t *x) {
    *x += 2 * (*x == 0 ? draw_sign() : *x > 0 ? 1 : -1);
}

/* The norm and the sign */

static bool has_norm(uint32_t seed, void *wanted) {
    draw_x(&d, seed);
    int32_t missing = *(int32_t *)wanted - x_norm(&d);
    for (size_t i = 0; i < 8 * N; i++) {
        int32_t *x = &(i % 2 ? &d.x1 : &d.x0)->at[i / 2 % N];
        if (4 * (abs(*x) + 1) <= missing) {
            missing -= 4 * (abs(*x) + 1);
            step_outwards(x);
        }
    }
    encode_x(&d);
    return x_norm(&d) == *(int32_t *)wanted && leading_w1(&d) > 0 && d.sig.bits <= SIG_BITS &&
           rebuilds_s0(&d);
}

static void norms(void) {
    set_basis(&d, (poly){{12, [3] = 2, [N / 2 + 1] = -1}}, (poly){{1, [5] = -1, [N - 2] = 1}});
    search(has_norm, &(int32_t){MAX_X_NORM});
    case_accept("the squared norm is at its bound");
    search(has_norm, &(int32_t){MAX_X_NORM + 1});
    case_refuse("the squared norm is 1 above its bound");
}

typedef struct {
    size_t at;
    int32_t value;
} coefficient;

/* The next coefficient has the other sign. */
static bool leads_with(uint32_t seed, void *argument) {
    const coefficient *first = argument;
    draw_x(&d, seed);
    for (size_t i = 0; i <= first->at + 1; i++)
        if (!set_w1(&d, i, i < first->at ? 0 : i == first->at ? first->value : -first->value))
            return false;
    encode_x(&d);
    return x_norm(&d) <= MAX_X_NORM && rebuilds_s0(&d);
}

static void signs(void) {
    set_basis(&d, CONSTANT(16), ZERO);
    for (size_t at = 0; at <= 4; at += 4) {
        for (int32_t value = 1; value >= -1; value -= 2) {
            search(leads_with, &(coefficient){at, value});
            VERDICT(value > 0, "w1 begins with %zu zeros and then %d", at, (int)value);
        }
    }
}

/* Ranges */

static bool has_in_s1(uint32_t seed, void *argument) {
    const coefficient *c = argument;
    draw_x(&d, seed);
    return set_w1(&d, c->at, -2 * c->value) && is_sound() && d.s1.at[c->at] == c->value;
}

/* With k = K + X, w0[i] = x1[i] - K w1[i] - w1[i - 1]. */
static bool has_in_s0(uint32_t seed, void *argument) {
    const coefficient *c = argument;
    const int32_t w1 = c->value < 0 ? -256 : 256;
    draw_x(&d, seed);
    return set_w1(&d, c->at, w1) &&
           set_w1(&d, c->at - 1, d.x1.at[c->at] - d.k.at[0] * w1 + 2 * c->value) && is_sound() &&
           d.s0.at[c->at] == c->value;
}

static void signature_ranges(void) {
    const size_t places[] = {2, N - 1};
    for (size_t i = 0; i < COUNT(places); i++) {
        for (unsigned edge = 0; edge < 4; edge++) {
            coefficient s1 = {places[i], range_edge(S1_BITS, edge)};
            set_basis(&d, CONSTANT(ONE_BIT_F), ZERO);
            search(has_in_s1, &s1);
            VERDICT(edge % 2 == 0, "s1[%zu] is %d", s1.at, (int)s1.value);

            coefficient s0 = {places[i], range_edge(S0_BITS, edge)};
            if (-2 * s0.value == INT16_MAX + 1) /* the designers' code refuses this w0 */
                s0.value++;
            set_basis(&d, CONSTANT(7), (poly){{(2 << S0_BITS) / 256, 1}});
            search(has_in_s0, &s0);
            VERDICT(edge % 2 == 0, "s0[%zu] is %d", s0.at, (int)s0.value);
        }
    }
}

/* Gives f more terms, far apart, whose squares add up to this. */
static void add_squares(poly *f, int32_t sum) {
    for (size_t at = 5; sum > 0; at = 2 * at + 1) {
        CASE_REQUIRE(at < N - 1);
        while ((f->at[at] + 1) * (f->at[at] + 1) <= sum)
            f->at[at]++;
        sum -= f->at[at] * f->at[at];
    }
}

/* f = a + b X^i + X^3 + e X^(i + 3) gives q00[i] = a b + e. */
static void put_in_q00(size_t i, int32_t value) {
    poly f = {{1 << (Q00_BITS - 4), [3] = 1}};
    f.at[i] = value < 0 ? -16 : 16;
    f.at[i + 3] = value - f.at[0] * f.at[i];
    set_basis(&d, f, ZERO);
    CASE_REQUIRE(d.q00.at[i] == value);
}

/* k = m X^i gives q01[i] = m q00[0] + f[N - i]. */
static void put_in_q01(size_t i, int32_t value) {
    poly f = ZERO, k = ZERO;
    k.at[i] = value < 0 ? -4 : 4;
    f.at[N - i] = value % 4;
    const int32_t squares = abs(value) / 4 - 1 - f.at[N - i] * f.at[N - i];
    while ((f.at[0] + 1) * (f.at[0] + 1) <= squares)
        f.at[0]++;
    add_squares(&f, squares - f.at[0] * f.at[0]);
    set_basis(&d, f, k);
    CASE_REQUIRE(d.q01.at[i] == value);
}

static void key_ranges(void) {
    for (int last = 0; last < 2; last++) {
        for (unsigned edge = 0; edge < 4; edge++) {
            const coefficient q00 = {last ? N / 2 - 1 : 1, range_edge(Q00_BITS, edge)};
            put_in_q00(q00.at, q00.value);
            search(is_ordinary, NULL);
            VERDICT(edge % 2 == 0, "q00[%zu] is %d", q00.at, (int)q00.value);

            const coefficient q01 = {last ? N - 1 : 1, range_edge(Q01_BITS, edge)};
            put_in_q01(q01.at, q01.value);
            search(is_ordinary, NULL);
            VERDICT(edge % 2 == 0, "q01[%zu] is %d", q01.at, (int)q01.value);
        }
    }

    /* For N = 256 no signature under such a key fits. */
    if (N > 256) {
        poly f = CONSTANT(181);
        add_squares(&f, INT16_MAX - 1 - 181 * 181);
        set_basis(&d, f, ZERO);
        CASE_REQUIRE(d.q00.at[0] == INT16_MAX);
        search(is_ordinary, NULL);
        case_accept("q00[0] is 2^15 - 1");
    }

    /* No case has q00[0] below -2^15: the designers' code takes that modulo 2^16, and accepts. */
    set_basis(&d, CONSTANT(16), ZERO);
    set_bit(&d.pk, 0);
    search(is_ordinary, NULL);
    case_refuse("the sign bit of q00[0] is set");
}

/* Lengths and padding */

/* q00 is 257, so a step of k adds at most a bit to the code of q01. */
static void lengthen_key(size_t bits) {
    poly k = ZERO;
    case_seed_coins(0);
    set_basis(&d, CONSTANT(16), k);
    for (size_t i = 0; d.pk.bits < bits; set_basis(&d, CONSTANT(16), k))
        for (size_t steps = bits - d.pk.bits; steps > 0; steps--, i = (i + 1) % N)
            k.at[i] += k.at[i] == 0 ? draw_sign() : k.at[i] > 0 ? 1 : -1;
    CASE_REQUIRE(d.pk.bits == bits);
}

static bool has_length(uint32_t seed, void *argument) {
    const size_t bits = *(const size_t *)argument;
    draw_x(&d, seed);
    encode_x(&d);
    for (size_t i = 0; i < N && d.sig.bits < bits; i++) {
        step_outwards(&d.x1.at[i]);
        encode_x(&d);
    }
    return d.sig.bits == bits && leading_w1(&d) > 0 && x_norm(&d) <= MAX_X_NORM && rebuilds_s0(&d);
}

/* Bits that are to spare, and which of them is set. */
static const struct {
    size_t spare, set;
} paddings[] = {{24, 0}, {23, 0}, {23, 6}, {23, 7}, {23, 22}, {1, 0}};

static void signature_lengths(void) {
    set_basis(&d, CONSTANT(ONE_BIT_F), ZERO);
    search(has_length, &(size_t){SIG_BITS});
    case_accept("the code of s1 fills the signature");
    search(has_length, &(size_t){SIG_BITS + 1});
    case_refuse("the code of s1 lacks its last bit");

    for (size_t i = 0; i < COUNT(paddings); i++) {
        case_search(has_length, &(size_t){SIG_BITS - paddings[i].spare});
        set_bit(&d.sig, d.sig.bits + paddings[i].set);
        set_values();
        case_refuse("bit %zu of %zu that pad the signature is set", paddings[i].set,
                    paddings[i].spare);
    }

    case_search(has_length, &(size_t){SIG_BITS - 8});
    case_signature(d.sig.bytes, SIG_BYTES - 1, d.salt, 0);
    case_refuse("the signature's padding is a byte too short");
    case_signature(d.sig.bytes + 1, SIG_BYTES - 1, d.salt, 0);
    case_refuse("the salt lacks its first byte");
    case_signature(d.sig.bytes, SIG_BYTES + 1, d.salt, 0);
    case_refuse("the signature's padding is a byte too long");
}

/* Each step of f[1] adds a bit to the code of q00. */
static void leave_gap(size_t bits) {
    poly f = CONSTANT(1 << Q00_LOW);
    for (set_basis(&d, f, ZERO); -d.gap % 8 != bits; set_basis(&d, f, ZERO))
        f.at[1]++;
}

static void key_lengths(void) {
    lengthen_key(PK_BITS);
    search(is_ordinary, NULL);
    case_accept("the code of q01 fills the key");
    lengthen_key(PK_BITS + 1);
    search(is_ordinary, NULL);
    case_refuse("the code of q01 lacks its last bit");

    for (size_t i = 0; i < COUNT(paddings); i++) {
        lengthen_key(PK_BITS - paddings[i].spare);
        set_bit(&d.pk, d.pk.bits + paddings[i].set);
        search(is_ordinary, NULL);
        case_refuse("bit %zu of %zu that pad the key is set", paddings[i].set, paddings[i].spare);
    }

    leave_gap(0);
    search(is_ordinary, NULL);
    case_accept("no padding follows q00");
    for (size_t set = 0; set < 7; set += 6) {
        leave_gap(7);
        set_bit(&d.pk, d.gap + set);
        search(is_ordinary, NULL);
        case_refuse("bit %zu of 7 that pad q00 is set", set);
    }

    /* The unary part of q01 would begin a word past the end, where a stray read is seen. */
    const size_t gap = PK_BITS - N * (Q01_LOW + 1) + 32;
    poly q00 = ZERO;
    set_gram_matrix(&d, q00, ZERO);
    for (size_t i = 0; i < gap - d.gap; i++)
        q00.at[1 + i % (N / 2 - 1)] += 1 << Q00_LOW;
    set_gram_matrix(&d, q00, ZERO);
    CASE_REQUIRE(d.gap == gap && q00.at[1] < 1 << Q00_BITS);
    set_values();
    case_refuse("the code of q00 leaves no room for the low bits of q01");
}

/* Forms that have no basis as above. q01 is 0, so s0 is h0 rounded up, whatever q00 is. */

static bool is_small(int32_t residue) {
    return residue % (N / 2) == 0 && residue / (N / 2) <= MAX_X_NORM;
}

static bool encode_without_basis(poly w1) {
    d.w1 = w1;
    for (size_t i = 0; i < N; i++)
        d.w0.at[i] = -d.h0.at[i];
    encode_w(&d);
    return leading_w1(&d) > 0 && d.sig.bits <= SIG_BITS;
}

static bool has_small_norm(void) {
    return is_small(norm_residue(&d, 0)) && norm_residue(&d, 0) == norm_residue(&d, 1);
}

static bool has_half_integer_norm(uint32_t seed, void *unused) {
    (void)unused;
    draw_class(&d, seed);
    return encode_without_basis(d.h1) && norm_residue(&d, 0) == norm_residue(&d, 1) &&
           is_small(norm_residue(&d, 0) + N / 4);
}

/* The norm is a fraction, so its residues are as good as random. The seed gives w1[1] to w1[4]. */
static bool is_small_modulo(uint32_t seed, void *argument) {
    const size_t prime = *(const size_t *)argument;
    for (size_t i = 1; i <= 4; i++, seed /= 64)
        d.w1.at[i] = d.h1.at[i] + 2 * (int32_t)(seed % 64);
    return is_small(norm_residue(&d, prime)) && !is_small(norm_residue(&d, 1 - prime)) &&
           encode_without_basis(d.w1);
}

static bool is_indefinite_and_small(uint32_t seed, void *unused) {
    (void)unused;
    draw_class(&d, seed);
    return encode_without_basis(d.h1) && has_small_norm();
}

/* 1 + X^i + X^-i, a unit for odd i. Its value at one pair of roots is near 0. */
static poly unit(size_t i) {
    poly u = CONSTANT(1);
    u.at[i] = 1;
    u.at[N - i] = -1;
    return u;
}

/* The basis is diag(u, 1 / u), so w1 = u x1. Modulo 2, 1 / u is u^(N - 1). */
static bool has_least_divisor(uint32_t seed, void *wanted) {
    const poly u = unit(2 * seed % N + 1);
    set_gram_matrix(&d, multiply(&u, &u), ZERO);
    if (least_divisor(&d) != *(int32_t *)wanted)
        return false;
    draw_class(&d, seed);
    poly x1 = d.h1;
    for (size_t power = 0; power < N - 1; power++) {
        x1 = multiply(&u, &x1);
        for (size_t i = 0; i < N; i++)
            x1.at[i] %= 2;
    }
    return encode_without_basis(multiply(&u, &x1)) && has_small_norm();
}

static void odd_forms(void) {
    set_gram_matrix(&d, CONSTANT(2), ZERO);
    search(has_half_integer_norm, NULL);
    case_refuse("the squared norm is small, but half an odd number");

    /* q00 is at least 62 at every root, and half of w0 is odd: the norm is far too large. */
    set_gram_matrix(&d, (poly){{64, 1, [N - 1] = -1}}, ZERO);
    for (size_t prime = 0; prime < 2; prime++) {
        draw_class(&d, 0);
        encode_without_basis(d.h1);
        search(is_small_modulo, &prime);
        case_refuse("the squared norm is small modulo %d alone", (int)moduli[prime].p);
    }

    set_gram_matrix(&d, unit(1), ZERO);
    CASE_REQUIRE(least_divisor(&d) < 0);
    search(is_indefinite_and_small, NULL);
    case_refuse("q00 is negative at some roots");

    /* The larger sets have too few fraction bits to round such a value to 1. */
    for (int32_t least = 1; N == 256 && least >= 0; least--) {
        search(has_least_divisor, &least);
        VERDICT(least > 0, "the least divisor in the rebuilding of s0 is %d", (int)least);
    }

    set_gram_matrix(&d, ZERO, ZERO);
    set_values();
    case_refuse("q00 is 0");
    set_gram_matrix(&d, CONSTANT(1 << 15), ZERO);
    set_values();
    case_refuse("q00 is 2^15, which has a code but does not fit 16 signed bits");
}

void craft_verifier_cases(void) {
    norms();
    signs();
    signature_ranges();
    key_ranges();
    signature_lengths();
    key_lengths();
    odd_forms();
}
