/* SPDX-License-Identifier: MIT */
#include "keys.h"

#include "fips202.h"
#include "pack.h"
#include "reduce.h"

static void write_ntt(residues *restrict out, poly *f) {
    poly_ntt(f);
    for (unsigned n = 0; n < N; n++)
        out->at[n] = (uint16_t)mod_q(f->at[n]);
}

void read_first_column(residues *entry, poly *scratch, const uint8_t *pk, unsigned row) {
    unpack(scratch, pk + PK_B(row), B_BITS);
#if D
    for (unsigned n = 0; n < N; n++)
        scratch->at[n] = centred(entry->at[n] - 2 * scratch->at[n]);
    write_ntt(entry, scratch);
#else
    for (unsigned n = 0; n < N; n++)
        entry->at[n] = (uint16_t)((scratch->at[n] + (scratch->at[n] & 1) * Q) >> 1);
#endif
}

void read_secret(residues *s_hat, poly *scratch, const uint8_t *sk, unsigned i) {
    const int32_t bound = i < L - 1 ? 1 : 1 + D;
    if (i < L - 1)
        unpack(scratch, sk + SK_S1(i), S1_BITS);
    else
        unpack(scratch, sk + SK_S2(i - (L - 1)), S2_BITS);
    for (unsigned n = 0; n < N; n++)
        scratch->at[n] = bound - scratch->at[n];
    write_ntt(s_hat, scratch);
}

void hash_message(uint8_t mu[MU_BYTES], const uint8_t *pk, const uint8_t *m, size_t mlen) {
    shake256incctx hash;
    shake256_inc_init(&hash);
    shake256_inc_absorb(&hash, pk, PK_BYTES);
    shake256_inc_absorb(&hash, m, mlen);
    shake256_inc_finalize(&hash);
    shake256_inc_squeeze(mu, MU_BYTES, &hash);
}
