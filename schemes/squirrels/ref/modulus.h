/* Montgomery arithmetic, with R = 2^32, modulo an odd p between 2^30 and 2^31. It takes the same
 * time whatever the operands and the modulus. A residue is "small" if |x| < p. */
#ifndef SQUIRRELS_MODULUS_H
#define SQUIRRELS_MODULUS_H

#include <stdint.h>

typedef struct {
    int32_t p;
    uint32_t minus_inverse; /* -1/p modulo R */
} modulus;

/* With the constants that lead into Montgomery's form. */
typedef struct {
    modulus m;
    int32_t one, r_squared; /* R in [0, p), and a small R^2 */
} field;

/* All ones if x < 0. The compiler cannot see that it has two values, so it makes no branch. */
static inline int32_t mask_if_negative(int32_t x) {
    int32_t mask = x >> 31;
    __asm__("" : "+r"(mask));
    return mask;
}

static inline int32_t mask_if_equal(uint32_t a, uint32_t b) {
    return mask_if_negative((int32_t)(~(a ^ b) & ((a ^ b) - 1)));
}

/* x / R, of magnitude at most |x| / R + p / 2: small if |x| < 2^31 p. */
static inline int32_t reduce(int64_t x, modulus m) {
    const int32_t multiple = (int32_t)((uint32_t)x * m.minus_inverse);
    return (int32_t)((x + (int64_t)multiple * m.p) >> 32);
}

/* a b / R, which is small if either factor is. */
static inline int32_t multiply(int32_t a, int32_t b, modulus m) {
    return reduce((int64_t)a * b, m);
}

/* From a small residue to [0, p). */
static inline int32_t canonical(int32_t x, modulus m) {
    return x + (m.p & mask_if_negative(x));
}

/* From a small residue to one below p / 2 in magnitude. */
static inline int32_t centred(int32_t x, modulus m) {
    x = canonical(x, m);
    return x - (m.p & mask_if_negative((m.p >> 1) - x));
}

/* The nearest thing to a candidate that can be a modulus: itself, if it is one. */
static inline int32_t as_modulus(uint32_t candidate) {
    return (int32_t)((candidate & 0x3fffffff) | 0x40000001);
}

field field_of(int32_t p);

/* 1 / x for a prime modulus, from and to a small residue in Montgomery's form. */
int32_t invert(int32_t x, const field *f);

/* All ones if the modulus is a strong probable prime to this base, and otherwise zero. */
int32_t passes_miller_rabin(int32_t base, const field *f);

#endif
