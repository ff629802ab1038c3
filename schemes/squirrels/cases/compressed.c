/* SPDX-License-Identifier: MIT */
/* Cases for compressed verification alone. They are made with knowledge of the secret primes. */
#include <stdio.h>
#include <string.h>

#include "cases.h"
#include "prime_table.h"

#define K_MIN (-K_MAX - (N - 1) * (HASH_RANGE - 1))

static bool is_secret_prime(uint32_t odd) {
    for (uint32_t divisor = 3; divisor * divisor <= odd; divisor += 2)
        if (odd % divisor == 0)
            return false;
    for (size_t j = 0; j < PRIME_COUNT; j++)
        if (odd == (uint32_t)public_primes[j].p)
            return false;
    return true;
}

/* The least and the greatest that are allowed, in turn. */
void give_compression_key(uint32_t primes[SECRET_COUNT]) {
    uint32_t low = (1u << 30) - 1, high = (1u << 31) + 1;
    for (size_t k = 0; k < SECRET_COUNT; k++) {
        do
            primes[k] = k % 2 ? (high -= 2) : (low += 2);
        while (!is_secret_prime(primes[k]));
    }
    case_value("ck", primes, CK_BYTES);
}

/* Makes the secret prime at `index` find the quotient k. */
static void set_quotient(sample *x, const uint32_t primes[SECRET_COUNT], size_t index, int32_t k) {
    const uint32_t r = primes[index];
    uint64_t excess = (uint64_t)((int64_t)k + r) % r;
    for (size_t j = 0; j < PRIME_COUNT; j++)
        excess = excess * (uint32_t)public_primes[j].p % r;
    x->excess[index] = (uint32_t)excess;
}

static void draw_with_quotient(sample *x, const uint32_t primes[SECRET_COUNT], int32_t k) {
    draw_sample(x, MESSAGE_BYTES);
    write_code(x);
    for (size_t index = 0; index < SECRET_COUNT; index++)
        set_quotient(x, primes, index, k);
}

/* Modulo p, the number with the first `count` of these digits in the mixed radix of the primes. */
static uint32_t from_digits(const uint32_t *digits, const uint32_t *primes, size_t count,
                            uint32_t p) {
    uint64_t value = 0;
    while (count-- > 0)
        value = (value * primes[count] + digits[count]) % p;
    return (uint32_t)value;
}

/* Solves for v modulo the secret primes, and lifts it to the integers by Garner's method. Every v_i
 * is then far below Delta, where an explicit CRT that rounds down too far would take v_i + Delta.
 */
static void give_key(const uint32_t primes[SECRET_COUNT], const sample *samples, size_t count) {
    static uint32_t v[SECRET_COUNT][PK_ROW_WORDS], pk[PRIME_COUNT][PK_ROW_WORDS];
    for (size_t k = 0; k < SECRET_COUNT; k++) {
        v[k][PK_ROW_WORDS - 1] = 1;
        solve_for_key(v[k], primes[k], k, samples, count);
    }
    for (size_t i = 0; i < PK_ROW_WORDS; i++) {
        uint32_t digits[SECRET_COUNT];
        for (size_t k = 0; k < SECRET_COUNT; k++) {
            const uint32_t r = primes[k];
            uint64_t digit = v[k][i] + r - from_digits(digits, primes, k, r);
            for (size_t before = 0; before < k; before++)
                digit = digit * inverse_modulo(primes[before], r) % r;
            digits[k] = (uint32_t)(digit % r);
        }
        for (size_t j = 0; j < PRIME_COUNT; j++)
            pk[j][i] = from_digits(digits, primes, SECRET_COUNT, (uint32_t)public_primes[j].p);
    }
    case_value("pk", pk, sizeof pk);
}

/* No valid signature has a quotient near either end of the range, so all of these are forgeries,
 * which `verify` would refuse. */
void quotient_cases(const uint32_t primes[SECRET_COUNT]) {
    static sample samples[4 + SECRET_COUNT];
    const int32_t quotients[] = {K_MIN, K_MIN - 1, K_MAX, K_MAX + 1};
    sample *x = samples;
    for (const int32_t *k = quotients; k < quotients + 4; k++, x++) {
        draw_with_quotient(x, primes, *k);
        x->is_valid = K_MIN <= *k && *k <= K_MAX;
        snprintf(x->label, sizeof x->label, "every secret prime finds the quotient %d", *k);
    }
    for (size_t index = 0; index < SECRET_COUNT; index++, x++) {
        draw_with_quotient(x, primes, K_MIN / 4);
        set_quotient(x, primes, index, K_MIN / 4 + 1);
        snprintf(x->label, sizeof x->label, "secret prime %zu finds another quotient", index + 1);
    }
    give_key(primes, samples, 4 + SECRET_COUNT);
    case_zero_coins();
    for (x = samples; x < samples + 4 + SECRET_COUNT; x++) {
        give_sample(x);
        (x->is_valid ? case_answer : case_failure)("cverify", "%s", x->label);
    }
}

static void refuse_key(const uint32_t primes[SECRET_COUNT], size_t index, uint32_t replacement,
                       const char *fault) {
    uint32_t ck[SECRET_COUNT];
    memcpy(ck, primes, sizeof ck);
    ck[index] = replacement;
    case_value("ck", ck, sizeof ck);
    case_failure("vkeygen", "secret prime %zu %s", index + 1, fault);
}

void compression_key_cases(const uint32_t primes[SECRET_COUNT]) {
    const size_t last = SECRET_COUNT - 1;
    refuse_key(primes, 0, 24631u * 49261, "is a strong pseudoprime to the bases 7 and 61");
    refuse_key(primes, 1, 31069u * 62137, "is a strong pseudoprime to the bases 2 and 61");
    refuse_key(primes, last, 24169u * 48337, "is a strong pseudoprime to the bases 2 and 7");
    refuse_key(primes, 1, primes[1] - 1, "is even");
    refuse_key(primes, 1, primes[1] - (1u << 30), "is below 2^30");
    refuse_key(primes, 1, primes[1] + (1u << 31), "is above 2^31");
    refuse_key(primes, 0, (uint32_t)public_primes[0].p, "is the first factor of Delta");
    refuse_key(primes, last, (uint32_t)public_primes[PRIME_COUNT - 1].p,
               "is the last factor of Delta");
    refuse_key(primes, last, primes[0], "repeats the first");
    refuse_key(primes, last, primes[last - 1], "repeats the one before it");
}
