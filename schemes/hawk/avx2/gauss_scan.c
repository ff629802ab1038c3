/* SPDX-License-Identifier: MIT */
/* Four comparisons find a sample, where a scan takes 25. Nodes are picked by lane permutations, so
 * the same memory is read whatever the path. */
#include "gauss.h"

/* Eight numbers of 78 bits, in the format of gauss_nodes. */
typedef struct {
    vector low, middle, top;
} numbers;

static ALWAYS_INLINE vector pick(const uint32_t *first, const uint32_t *second, vector node,
                                 unsigned level) {
    const __m256 nodes = _mm256_castsi256_ps(load(first));
    if (level < 2) /* the four nodes are in both halves, which allows the cheaper permutation */
        return _mm256_castps_si256(_mm256_permutevar_ps(nodes, node));
    const vector picked = _mm256_permutevar8x32_epi32(load(first), node);
    if (level == 2)
        return picked;
    const vector is_odd = _mm256_cmpgt_epi32(node, _mm256_set1_epi32(7));
    return _mm256_blendv_epi8(picked, _mm256_permutevar8x32_epi32(load(second), node), is_odd);
}

static ALWAYS_INLINE vector descend(vector node, numbers r, unsigned level) {
    const gauss_nodes *first = &gauss_tree[level], *second = first + 1;
    vector below = _mm256_cmpgt_epi32(pick(first->low, second->low, node, level), r.low);
    const vector middle = pick(first->middle, second->middle, node, level);
    below = _mm256_cmpgt_epi32(_mm256_sub_epi32(middle, below), r.middle);
    const vector top = pick(first->top, second->top, node, level);
    below = _mm256_cmpgt_epi32(_mm256_sub_epi32(top, below), r.top);
    return _mm256_sub_epi32(_mm256_add_epi32(node, node), below);
}

/* Eight samples, whose words are in turn those of a and of b. The low 15 bits of each lane of
 * `tops` count, and a parity is 0 or 1. */
static ALWAYS_INLINE vector draw(vector a, vector b, vector tops, vector parities) {
    const vector low = _mm256_blend_epi32(a, _mm256_slli_epi64(b, 32), 0xaa);
    const vector high = high_words((wide){a, b}), sign_bit = _mm256_set1_epi32(INT32_MIN);
    const numbers r = {low ^ sign_bit, high & ~sign_bit, tops & _mm256_set1_epi32(INT16_MAX)};
    const vector leaf = descend(descend(descend(descend(parities, r, 0), r, 1), r, 2), r, 3);
    const vector size = _mm256_slli_epi32(leaf & _mm256_set1_epi32(15), 1) | parities;
    return _mm256_sign_epi32(size, high | _mm256_set1_epi32(1));
}

vector gauss_sixteen(const vector words[5], uint16_t t) {
    const vector parities = _mm256_srli_epi16(bits_to_masks(t), 15);
    const vector even = draw(words[0], words[2], words[4], parities & _mm256_set1_epi32(1));
    const vector odd =
        draw(words[1], words[3], _mm256_srli_epi32(words[4], 16), _mm256_srli_epi32(parities, 16));
    return _mm256_blend_epi16(even, _mm256_slli_epi32(odd, 16), 0xaa);
}
