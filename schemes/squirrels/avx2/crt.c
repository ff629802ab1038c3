/* SPDX-License-Identifier: MIT */
/* crt_term and crt_folded, on eight words at once. */
#include "crt.h"

#include "vector.h"

/* Montgomery's step: adds to x the multiple of p that clears its low half. */
static inline __m256i cleared(__m256i x, __m256i p, __m256i minus_inverse) {
    return _mm256_add_epi64(x, _mm256_mul_epu32(_mm256_mul_epu32(x, minus_inverse), p));
}

static inline __m256i cleared_signed(__m256i x, __m256i p, __m256i minus_inverse) {
    return _mm256_add_epi64(x, _mm256_mul_epi32(_mm256_mul_epi32(x, minus_inverse), p));
}

void crt_terms(int32_t *terms, uint32_t *fractions, const word *v, size_t count, uint32_t factor,
               const modulus *m) {
    const __m256i p = _mm256_set1_epi32(m->p), scale = _mm256_set1_epi32((int32_t)factor);
    const __m256i minus_inverse = _mm256_set1_epi32((int32_t)m->minus_inverse);
    size_t i = 0;
    for (; i + WORDS_PER_VECTOR <= count; i += WORDS_PER_VECTOR) {
        const __m256i words = load_words(v + i);
        __m256i rest =
            high_halves(cleared(_mm256_mul_epu32(words, scale), p, minus_inverse),
                        cleared(_mm256_mul_epu32(odd_words(words), scale), p, minus_inverse));
        rest = _mm256_min_epu32(rest, _mm256_sub_epi32(rest, p));
        const __m256i quotient = _mm256_mullo_epi32(rest, minus_inverse);
        /* Adding rest to quotient p would carry into its high half, unless both are zero. */
        const __m256i y = _mm256_add_epi32(
            high_halves(_mm256_mul_epu32(quotient, p), _mm256_mul_epu32(odd_words(quotient), p)),
            _mm256_min_epu32(rest, _mm256_set1_epi32(1)));

        const __m256i sum = _mm256_add_epi32(load_words(fractions + i), quotient);
        const __m256i no_carry = _mm256_cmpeq_epi32(_mm256_max_epu32(sum, quotient), sum);
        _mm256_storeu_si256((void *)(fractions + i), sum);
        _mm256_storeu_si256((void *)(terms + i),
                            _mm256_sub_epi32(y, _mm256_andnot_si256(no_carry, p)));
    }
    for (; i < count; i++)
        terms[i] = crt_term(&fractions[i], v[i], factor, *m);
}

void crt_fold(integer *w, const int32_t *terms, size_t count, const crt_step *step) {
    const __m256i r = _mm256_set1_epi32(step->secret.p);
    const __m256i minus_inverse = _mm256_set1_epi32((int32_t)step->secret.minus_inverse);
    const __m256i prime = _mm256_set1_epi32(step->prime);
    const __m256i product = _mm256_set1_epi32(step->product);
    size_t i = 0;
    for (; i + WORDS_PER_VECTOR <= count; i += WORDS_PER_VECTOR) {
        const __m256i old = load_words(w + i), term = load_words(terms + i);
        const __m256i even =
            _mm256_add_epi64(_mm256_mul_epi32(old, prime), _mm256_mul_epi32(term, product));
        const __m256i odd = _mm256_add_epi64(_mm256_mul_epi32(odd_words(old), prime),
                                             _mm256_mul_epi32(odd_words(term), product));
        _mm256_storeu_si256((void *)(w + i), high_halves(cleared_signed(even, r, minus_inverse),
                                                         cleared_signed(odd, r, minus_inverse)));
    }
    for (; i < count; i++)
        w[i] = crt_folded(w[i], terms[i], step);
}
