/* SPDX-License-Identifier: MIT */
/* Reading keys. No field is checked for range: each is taken modulo Q.
 *
 * The paper's public matrix is twice the one here, which is (a - 2 b1, G) if D is 1, or else
 * (-b, G). `lift` puts the factor back. */
#ifndef HAETAE_KEYS_H
#define HAETAE_KEYS_H

#include <stddef.h>

#include "poly.h"

/* Turns column 0 of that row, as it was sampled, into the public matrix's. */
void read_first_column(residues *entry, poly *scratch, const uint8_t *pk, unsigned row);

/* The NTT of polynomial i of (s1, s2). */
void read_secret(residues *s_hat, poly *scratch, const uint8_t *sk, unsigned i);

/* mu, which stands for the message from then on. */
void hash_message(uint8_t mu[MU_BYTES], const uint8_t *pk, const uint8_t *m, size_t mlen);

#endif
