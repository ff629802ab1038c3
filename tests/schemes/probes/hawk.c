/* Plain entries to those kernels of HAWK whose arguments differ between implementations. */
#include <string.h>

#include "gauss.h"
#include "modp.h"
#include "response.h"
#include "sample.h"
#include "solve.h"

/* Sixteen samples, from twenty words of the stream. */
void probe_sampler(int8_t out[16], const uint64_t words[20], uint32_t parities) {
#ifdef __AVX2__
    int16_t samples[16];
    store(samples, gauss_sixteen((const vector *)words, (uint16_t)parities));
    for (size_t i = 0; i < 16; i++)
        out[i] = (int8_t)samples[i];
#else
    small_pair x = {0};
    for (size_t substream = 0; substream < 4; substream++) {
        gauss_group groups[BATCH_GROUPS] = {0};
        for (size_t k = 0; k < 4; k++)
            groups[0].low[k] = words[4 * k + substream];
        memcpy(groups[0].top, &words[16 + substream], 8);
        gauss_ranks((uint8_t *)x.all + 4 * substream, groups);
    }
    gauss_from_ranks(&x, &(binary_pair){{{parities}}});
    memcpy(out, x.all, 16);
#endif
}

void compute_w(ntt_word w[N], const small_pair *fg, const small_pair *x);

void probe_w(int16_t w[N], const small_pair *fg, const small_pair *x) {
    ntt_word residues[N];
    compute_w(residues, fg, x);
    break_symmetry(w, normalise_w(w, residues));
}

void probe_modp(int32_t *a, unsigned log_size, unsigned prime, unsigned inverse) {
    (inverse ? modp_inverse_ntt : modp_ntt)(a, log_size, &moduli[prime]);
}

/* Two numbers of `bytes` bytes each, in two's complement, which is a whole number of digits. */
bool probe_bottom(uint8_t *numbers, size_t bytes) {
    const size_t rows = bytes / (DIGIT_BITS / 8);
    digit digits[2 * rows];
    bigpoly pair[2] = {{digits, 1, rows}, {digits + rows, 1, rows}};
    memset(digits, 0, sizeof digits);
    for (size_t i = 0; i < 2 * rows; i++)
        memcpy(&digits[i], numbers + i * (DIGIT_BITS / 8), DIGIT_BITS / 8);
    const bool solved = solve_bottom(pair);
    for (size_t i = 0; i < 2 * rows; i++)
        memcpy(numbers + i * (DIGIT_BITS / 8), &digits[i], DIGIT_BITS / 8);
    return solved;
}
