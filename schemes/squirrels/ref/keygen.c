/* SPDX-License-Identifier: MIT */
#include "keygen.h"

#include <stdlib.h>

#include "api.h"
#include "pqrig_wipe.h"
#include "prime_table.h"
#include "randombytes.h"

static void multiply_primes(big *delta) {
    big prime;
    big_set(delta, 1);
    for (size_t j = 0; j < PRIME_COUNT; j++) {
        big_set(&prime, public_primes[j].p);
        big_multiply(delta, delta, &prime);
    }
}

/* v_i = -u_i / u_N modulo one prime. Fails if that divides u_N. */
static bool write_residues(integer row[PK_ROW_WORDS], const big u[N], int32_t p) {
    uint32_t powers[BIG_LIMBS] = {1};
    for (size_t k = 1; k < BIG_LIMBS; k++)
        powers[k] = (uint32_t)(((uint64_t)powers[k - 1] << LIMB_BITS) % (uint32_t)p);
    const int32_t last = (int32_t)big_residue(&u[N - 1], p, powers);
    if (last == 0)
        return false;

    const field f = field_of(p);
    const int32_t factor = invert(multiply(-last, f.r_squared, f.m), &f);
    for (size_t i = 0; i < PK_ROW_WORDS; i++)
        row[i] = canonical(multiply((int32_t)big_residue(&u[i], p, powers), factor, f.m), f.m);
    return true;
}

static bool write_public_key(uint8_t *pk, const big u[N]) {
    for (size_t j = 0; j < PRIME_COUNT; j++)
        if (!write_residues((integer *)pk + j * PK_ROW_WORDS, u, public_primes[j].p))
            return false;
    return true;
}

/* Calls randombytes once, which is how attempts are counted. */
static bool attempt(uint8_t *pk, key_draft *draft) {
    uint8_t seed[SEED_BYTES];
    coins c;
    randombytes(seed, sizeof seed);
    coins_from_seed(&c, seed);
    pqrig_wipe(seed, sizeof seed);
    const bool is_drawn = draw_first_rows(draft, &c);
    coins_release(&c);
    return is_drawn && passes_rank_screen(draft) && find_orthogonal_vector(draft) &&
           find_last_row(draft) && write_public_key(pk, draft->u);
}

int crypto_sign_keypair(uint8_t *pk, uint8_t *sk) {
    key_draft *draft = malloc(sizeof *draft);
    if (!draft)
        return -1;
    draft->key = (secret_key *)sk;
    multiply_primes(&draft->delta);
    while (!attempt(pk, draft))
        continue;
    pqrig_wipe(draft, sizeof *draft);
    free(draft);
    return 0;
}
