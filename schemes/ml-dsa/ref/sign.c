/* SPDX-License-Identifier: MIT */
/* ML-DSA.Sign_internal, algorithm 7: commit to a mask y, answer the challenge c with z = y + c s1,
 * and try again until the answer both hides the key and will verify. */
#include "attempt.h"
#include "ntt.h"
#include "response.h"
#include "sample.h"

bool sign_internal(uint8_t sig[SIG_BYTES], const uint8_t sk[SK_BYTES],
                   const formatted_message *message, const uint8_t rnd[SEED_BYTES]) {
    expanded_key key;
    commitment input;
    uint8_t mask_seed[DIGEST_BYTES];
    expand_key(&key, sk);
    hash_message(input.mu, sk + SK_TR, message);
    derive_mask_seed(mask_seed, sk, rnd, input.mu);

    for (unsigned kappa = 0; kappa < MAX_ATTEMPTS * L; kappa += L) {
        poly y[L], w[K], c_hat;
        for (unsigned j = 0; j < L; j++)
            expand_mask(&y[j], mask_seed, kappa + j);
        commit(&input, w, key.a_hat, y);
        hash_commitment(sig + SIG_C_TILDE, &input);
        sample_in_ball(&c_hat, sig + SIG_C_TILDE);
        ntt(&c_hat, &c_hat);
        if (respond(y, w, &key, &c_hat) && finish_signature(sig, sk, &c_hat, y, w))
            return true;
    }
    return false;
}
