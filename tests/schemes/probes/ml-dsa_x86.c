/* A way to script the four-way permutation. */
#ifdef __AVX2__
#include <string.h>

#include "keccakf1600x4.h"

/* While this is set, permutations give these states in turn. */
const uint8_t *scripted_states;

void __real_keccakx4_permute(keccakx4_state *state);

void __wrap_keccakx4_permute(keccakx4_state *state) {
    if (!scripted_states) {
        __real_keccakx4_permute(state);
        return;
    }
    memcpy(state, scripted_states, sizeof *state);
    scripted_states += sizeof *state;
}
#endif
