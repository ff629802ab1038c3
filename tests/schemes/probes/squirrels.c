/* Puts Squirrels' inner functions within reach of a caller that has only words and buffers. */
#include "api.h"
#include "gauss.h"
#include "klein.h"
#include "prime_table.h"
#include "secret_primes.h"

void copy_primes(word *out) {
    for (size_t j = 0; j < PRIME_COUNT; j++)
        out[j] = (uint32_t)public_primes[j].p;
}

void are_fresh_primes(word *candidates, size_t count) {
    for (size_t i = 0; i < count; i++)
        candidates[i] = is_fresh_prime(candidates + i, 0);
}

/* Streams a public key that exists nowhere: its word i is i^2 * 0x9e3779b1. Before each piece come
 * two that must be refused. Returns finish's status, or 1 if another was wrong. */
int stream_key(uint8_t *vk, const uint8_t *ck, size_t words, size_t piece_words) {
    vkeygen_state state;
    uint32_t piece[2500];
    bool is_right = squirrels_vkeygen_start(&state, vk, ck) == 0;
    for (uint32_t at = 0; at < words;) {
        const size_t lacking = PK_BYTES - 4 * at;
        size_t count = 0;
        for (; count < piece_words && at < words; at++)
            piece[count++] = at * at * 0x9e3779b1;
        is_right &= squirrels_vkeygen_absorb(&state, (uint8_t *)piece, 2) == -1;
        is_right &= squirrels_vkeygen_absorb(&state, (uint8_t *)piece, lacking + 4) == -1;
        is_right &= squirrels_vkeygen_absorb(&state, (uint8_t *)piece, 4 * count) == 0;
    }
    const int status = squirrels_vkeygen_finish(&state);
    for (size_t i = 0; i < sizeof state; i++)
        is_right &= ((uint8_t *)&state)[i] == 0;
    is_right &= squirrels_vkeygen_absorb(&state, (uint8_t *)piece, 4) == -1;
    return is_right && squirrels_vkeygen_finish(&state) == -1 ? status : 1;
}

void exponentials(double *x, size_t count) {
    for (size_t i = 0; i < count; i++)
        x[i] = exponential(x[i]);
}

void logarithms(double *x, size_t count) {
    for (size_t i = 0; i < count; i++)
        x[i] = logarithm(x[i]);
}

static coins fixed_coins(void) {
    coins c;
    coins_from_seed(&c, (const uint8_t[SEED_BYTES]){0});
    return c;
}

void integer_samples(double *z, size_t count, const double centre_and_width[2]) {
    coins c = fixed_coins();
    for (size_t i = 0; i < count; i++)
        z[i] = sample_integer(&c, centre_and_width[0], centre_and_width[1]);
}

void normal_samples(double x[][N], size_t count) {
    coins c = fixed_coins();
    for (size_t i = 0; i < count; i++)
        sample_normals(x[i], &c);
}

int coset_samples(double s[][N], size_t count, const secret_key *key) {
    coins c = fixed_coins();
    for (size_t i = 0; i < count; i++)
        if (!sample_coset(s[i], key, &c))
            return -1;
    return 0;
}
