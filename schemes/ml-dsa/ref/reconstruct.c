/* SPDX-License-Identifier: MIT */
#include "reconstruct.h"

#include "encode.h"
#include "ntt.h"
#include "round.h"
#include "sample.h"

bool decode_signature(decoded_signature *decoded, const uint8_t sig[SIG_BYTES]) {
    if (!hint_bit_unpack(decoded->h, sig + SIG_H))
        return false;
    poly *vector = decoded->vector_hat;
    for (unsigned j = 0; j < L; j++) {
        decode_z(&vector[j], sig + SIG_Z(j));
        if (!norm_is_below(&vector[j], GAMMA1 - BETA))
            return false;
    }
    sample_in_ball(&vector[L], sig + SIG_C_TILDE);
    poly_negate(&vector[L]);
    for (unsigned j = 0; j <= L; j++)
        ntt(&vector[j], &vector[j]);
    return true;
}

void reconstruct_w1(uint8_t out[ENCODED(W1_BITS)], poly row[L + 1], unsigned i,
                    const uint8_t pk[PK_BYTES], const decoded_signature *decoded) {
    poly *w_approx = &row[0];
    decode_scaled_t1(&row[L], pk + PK_T1(i));
    ntt(&row[L], &row[L]);
    dot_product(w_approx, row, decoded->vector_hat, L + 1);
    inverse_ntt(w_approx);
    use_hint(w_approx, &decoded->h[i]);
    encode_w1(out, w_approx);
}
