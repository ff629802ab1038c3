/* SPDX-License-Identifier: MIT */
/* The verification key: w_i = v_i / Delta and w_N = -1 / Delta, modulo each secret prime. */
#include <string.h>

#include "api.h"
#include "pqrig_bounds.h"
#include "pqrig_wipe.h"
#include "prime_table.h"
#include "secret_primes.h"

#define BATCH 264 /* terms that are made at once; a multiple of what any kernel takes in a trip */

static integer *numerators(const vkeygen_state *state, size_t k) {
    return state->vk + k * VK_ROW_WORDS + 1;
}

/* Multiplies each product by the last row's prime, and takes up the prime of state->row. */
static void step_to_row(vkeygen_state *state) {
    for (size_t k = 0; k < SECRET_COUNT; k++) {
        const field *f = &state->fields[k];
        crt_step *step = &state->steps[k];
        step->product = centred(multiply(step->product, step->prime, f->m), f->m);
        if (state->row < PRIME_COUNT)
            step->prime = centred(multiply(public_primes[state->row].p, f->r_squared, f->m), f->m);
    }
}

int squirrels_vkeygen_start(vkeygen_state *state, uint8_t vk[VK_BYTES],
                            const uint8_t ck[CK_BYTES]) {
    const word *primes = (const word *)ck;
    memset(state, 0, sizeof *state);
    memset(vk, 0, VK_BYTES);
    for (size_t k = 0; k < SECRET_COUNT; k++)
        if (!is_fresh_prime(primes, k))
            return -1;

    state->vk = (integer *)vk;
    for (size_t k = 0; k < SECRET_COUNT; k++) {
        const field f = state->fields[k] = field_of((int32_t)primes[k]);
        state->steps[k] = (crt_step){.secret = f.m, .prime = f.one, .product = f.one};
    }
    for (size_t i = 0; i < PK_ROW_WORDS; i++)
        state->fractions[i] = PRIME_COUNT;
    step_to_row(state);
    return 0;
}

static size_t least(size_t a, size_t b) {
    return a < b ? a : b;
}

int squirrels_vkeygen_absorb(vkeygen_state *state, const uint8_t *piece, size_t length) {
    const size_t taken = 4 * (state->row * PK_ROW_WORDS + state->column);
    if (!state->vk || length & 3 || length > PK_BYTES - taken)
        return -1;

    const word *v = (const word *)piece;
    for (size_t left = length >> 2; left > 0;) {
        int32_t terms[BATCH];
        const size_t count = least(least(left, BATCH), PK_ROW_WORDS - state->column);
        crt_terms(terms, state->fractions + state->column, v, count, crt_factors[state->row],
                  &public_primes[state->row]);
        PQRIG_ASSERT_ABS_LT(terms, count, public_primes[state->row].p);
        for (size_t k = 0; k < SECRET_COUNT; k++) {
            integer *w = numerators(state, k) + state->column;
            crt_fold(w, terms, count, &state->steps[k]);
            PQRIG_ASSERT_ABS_LT(w, count, state->steps[k].secret.p);
        }
        v += count;
        left -= count;
        state->column += count;
        if (state->column == PK_ROW_WORDS) {
            state->column = 0;
            state->row++;
            step_to_row(state);
        }
    }
    return 0;
}

static void divide_by_delta(const vkeygen_state *state, size_t k) {
    const field *f = &state->fields[k];
    const int32_t inverse = invert(state->steps[k].product, f);
    integer *w = numerators(state, k);
    w[N - 1] = -1;
    for (size_t i = 0; i < N; i++)
        w[i] = canonical(multiply(w[i], inverse, f->m), f->m);
    w[-1] = f->m.p;
}

int squirrels_vkeygen_finish(vkeygen_state *state) {
    const bool is_complete = state->row == PRIME_COUNT;
    if (is_complete) {
        for (size_t k = 0; k < SECRET_COUNT; k++)
            divide_by_delta(state, k);
    } else if (state->vk) {
        pqrig_wipe(state->vk, VK_BYTES);
    }
    pqrig_wipe(state, sizeof *state);
    return is_complete ? 0 : -1;
}

int squirrels_vkeygen(uint8_t vk[VK_BYTES], const uint8_t ck[CK_BYTES], const uint8_t *pk) {
    vkeygen_state state;
    if (squirrels_vkeygen_start(&state, vk, ck) == 0)
        squirrels_vkeygen_absorb(&state, pk, PK_BYTES);
    return squirrels_vkeygen_finish(&state);
}
