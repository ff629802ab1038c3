#include "softfloat.h"

#include <math.h>

enum {
    INVALID = 1 << 0,
    DIVISION_BY_ZERO = 1 << 1,
    OVERFLOWED = 1 << 2,
    UNDERFLOWED = 1 << 3,
    INEXACT = 1 << 4,
    INPUT_DENORMAL = 1 << 7,
    FLUSH_TO_ZERO = 1 << 24,
    DEFAULT_NAN_MODE = 1 << 25,
    ALTERNATIVE_HALF = 1 << 26,
};

enum { INFINITY_BITS = 0x7F800000, QUIET_BIT = 1 << 22, DEFAULT_NAN = INFINITY_BITS | QUIET_BIT };

typedef struct {
    unsigned exponent_bits, fraction_bits;
    bool flushes;      /* obeys FLUSH_TO_ZERO */
    bool has_infinity; /* and NaNs */
} Format;

static const Format SINGLE = {8, 23, true, true};

static Format half_format(uint32_t fpscr) {
    return (Format){5, 10, false, !(fpscr & ALTERNATIVE_HALF)};
}

static int least_exponent(Format format) { return 2 - (1 << (format.exponent_bits - 1)); }

typedef enum { NIL, FINITE, INFINITE, QUIET_NAN, SIGNALLING_NAN } Class;

/* A FINITE number is significand * 2^exponent. A NaN's significand is its fraction. */
typedef struct {
    Class class;
    bool negative;
    int exponent;
    uint64_t significand;
} Number;

static bool is_nan(Number x) { return x.class >= QUIET_NAN; }
static uint32_t with_sign(bool negative, uint32_t bits) { return (uint32_t)negative << 31 | bits; }
static int top_bit(uint64_t value) { return 63 - __builtin_clzll(value); }

/* The ARM's FPUnpack. */
static Number unpack_as(uint32_t *fpscr, uint32_t bits, Format format) {
    uint32_t one = 1u << format.fraction_bits, all_ones = (1u << format.exponent_bits) - 1;
    uint32_t fraction = bits % one, biased = bits / one & all_ones;
    bool negative = bits / one > all_ones;
    int exponent = least_exponent(format) - (int)format.fraction_bits;

    if (biased == all_ones && format.has_infinity) {
        Class class = !fraction ? INFINITE : fraction >= one / 2 ? QUIET_NAN : SIGNALLING_NAN;
        return (Number){class, negative, 0, fraction};
    }
    if (biased)
        return (Number){FINITE, negative, exponent + (int)biased - 1, one + fraction};
    if (fraction && format.flushes && *fpscr & FLUSH_TO_ZERO) {
        *fpscr |= INPUT_DENORMAL;
        fraction = 0;
    }
    return (Number){fraction ? FINITE : NIL, negative, exponent, fraction};
}

static Number unpack(uint32_t *fpscr, uint32_t bits) { return unpack_as(fpscr, bits, SINGLE); }

static uint32_t invalid(uint32_t *fpscr) {
    *fpscr |= INVALID;
    return DEFAULT_NAN;
}

/* The ARM's FPProcessNaN. */
static uint32_t quieten(uint32_t *fpscr, Number nan) {
    if (nan.class == SIGNALLING_NAN)
        *fpscr |= INVALID;
    return *fpscr & DEFAULT_NAN_MODE ? DEFAULT_NAN
                                     : with_sign(nan.negative, DEFAULT_NAN | nan.significand);
}

/* Of two operands, the one whose NaN the result takes: signalling before quiet, then the first. */
static Number worse(Number x, Number y) { return y.class > x.class ? y : x; }

/* Shifts right, leaving in the last bit whether anything was lost. */
static uint64_t shift_sticky(uint64_t value, unsigned amount) {
    return amount > 63 ? value != 0 : value >> amount | (value >> amount << amount != value);
}

/* Rounds a magnitude to a whole multiple of 2^unit, and gives the multiple. It must be under 2^62.
 */
static uint64_t round_to_unit(Number x, int unit, Rounding rounding, bool *inexact) {
    int excess = unit - x.exponent - 2; /* keep two more bits: a half, and whether there is more */
    uint64_t quarters = excess < 0 ? x.significand << -excess : shift_sticky(x.significand, excess);
    uint64_t whole = quarters / 4, rest = quarters % 4;
    *inexact = rest;
    if (rounding == TO_NEAREST)
        return whole + (rest + whole % 2 > 2);
    return whole + (rest && rounding == (x.negative ? TO_MINUS_INFINITY : TO_PLUS_INFINITY));
}

/* The ARM's FPRound, extended to zeros and infinities. Tininess is judged before rounding. */
static uint32_t pack_as(uint32_t *fpscr, Number x, Format format, Rounding rounding) {
    uint32_t sign_bit = 1u << (format.exponent_bits + format.fraction_bits);
    uint32_t sign = x.negative ? sign_bit : 0, infinity = sign_bit - (1u << format.fraction_bits);
    if (x.class == NIL)
        return sign;

    uint64_t bits = sign_bit;
    bool inexact = false;
    if (x.class == FINITE) {
        int exponent = x.exponent + top_bit(x.significand), least = least_exponent(format);
        bool tiny = exponent < least;
        if (tiny && format.flushes && *fpscr & FLUSH_TO_ZERO) {
            *fpscr |= UNDERFLOWED;
            return sign;
        }
        if (tiny)
            exponent = least;
        /* The leading one, or a carry out of the fraction, adds itself to the exponent field. */
        bits = ((uint64_t)(exponent - least) << format.fraction_bits) +
               round_to_unit(x, exponent - (int)format.fraction_bits, rounding, &inexact);
        if (tiny && inexact)
            *fpscr |= UNDERFLOWED;
    }

    if (!format.has_infinity && bits >= sign_bit) {
        *fpscr |= INVALID;
        return sign | (sign_bit - 1);
    }
    if (x.class == INFINITE)
        return sign | infinity;
    if (format.has_infinity && bits >= infinity) {
        bool outward = rounding == TO_NEAREST ||
                       rounding == (x.negative ? TO_MINUS_INFINITY : TO_PLUS_INFINITY);
        *fpscr |= OVERFLOWED | INEXACT;
        return sign | (infinity - !outward);
    }
    if (inexact)
        *fpscr |= INEXACT;
    return sign | bits;
}

static uint32_t pack(uint32_t *fpscr, Number x) {
    return pack_as(fpscr, x, SINGLE, rounding_of(*fpscr));
}

/* Moves a finite number's leading one up to bit `top`. */
static Number scaled(Number x, int top) {
    int amount = top - top_bit(x.significand);
    return (Number){FINITE, x.negative, x.exponent - amount, x.significand << amount};
}

/* Significands have at most 48 bits. Once scaled, bits are lost only when the exponents differ by
 * over 14; then at most one bit cancels, and the sticky bit stays far below the rounding point. */
static uint32_t sum(uint32_t *fpscr, Number x, Number y) {
    Number cancelled = {.class = NIL, .negative = rounding_of(*fpscr) == TO_MINUS_INFINITY};
    if (x.class == y.class && x.class != FINITE && x.negative != y.negative)
        return x.class == INFINITE ? invalid(fpscr) : pack(fpscr, cancelled);
    if (x.class != FINITE || y.class != FINITE)
        return pack(fpscr, x.class > y.class ? x : y);

    x = scaled(x, 62);
    y = scaled(y, 62);
    bool x_larger =
        x.exponent != y.exponent ? x.exponent > y.exponent : x.significand > y.significand;
    Number large = x_larger ? x : y, small = x_larger ? y : x;
    uint64_t aligned = shift_sticky(small.significand, large.exponent - small.exponent);
    large.significand += x.negative == y.negative ? aligned : -aligned;
    return pack(fpscr, large.significand ? large : cancelled);
}

static uint32_t add_or_subtract(uint32_t *fpscr, uint32_t a, uint32_t b, bool subtract) {
    Number x = unpack(fpscr, a), y = unpack(fpscr, b);
    if (is_nan(worse(x, y)))
        return quieten(fpscr, worse(x, y));
    y.negative ^= subtract;
    return sum(fpscr, x, y);
}

uint32_t float_add(uint32_t *fpscr, uint32_t a, uint32_t b) {
    return add_or_subtract(fpscr, a, b, false);
}
uint32_t float_subtract(uint32_t *fpscr, uint32_t a, uint32_t b) {
    return add_or_subtract(fpscr, a, b, true);
}

static bool is_zero_times_infinity(Number x, Number y) {
    return (x.class == NIL && y.class == INFINITE) || (x.class == INFINITE && y.class == NIL);
}

static Number exact_product(Number x, Number y) {
    return (Number){x.class == FINITE ? y.class : x.class, x.negative != y.negative,
                    x.exponent + y.exponent, x.significand * y.significand};
}

uint32_t float_multiply(uint32_t *fpscr, uint32_t a, uint32_t b) {
    Number x = unpack(fpscr, a), y = unpack(fpscr, b);
    if (is_nan(worse(x, y)))
        return quieten(fpscr, worse(x, y));
    return is_zero_times_infinity(x, y) ? invalid(fpscr) : pack(fpscr, exact_product(x, y));
}

uint32_t float_multiply_add(uint32_t *fpscr, uint32_t addend, uint32_t a, uint32_t b) {
    Number z = unpack(fpscr, addend), x = unpack(fpscr, a), y = unpack(fpscr, b);
    Number worst = worse(worse(z, x), y);
    if (is_zero_times_infinity(x, y) && z.class != SIGNALLING_NAN)
        return invalid(fpscr);
    return is_nan(worst) ? quieten(fpscr, worst) : sum(fpscr, z, exact_product(x, y));
}

uint32_t float_divide(uint32_t *fpscr, uint32_t a, uint32_t b) {
    Number x = unpack(fpscr, a), y = unpack(fpscr, b);
    bool negative = x.negative != y.negative;
    if (is_nan(worse(x, y)))
        return quieten(fpscr, worse(x, y));
    if (x.class == y.class && x.class != FINITE)
        return invalid(fpscr);
    if (x.class == FINITE && y.class == NIL)
        *fpscr |= DIVISION_BY_ZERO;
    if (x.class != y.class)
        return with_sign(negative, x.class > y.class ? INFINITY_BITS : 0);

    x = scaled(x, 62); /* so the quotient has at least 39 bits */
    uint64_t quotient = x.significand / y.significand | (x.significand % y.significand != 0);
    return pack(fpscr, (Number){FINITE, negative, x.exponent - y.exponent, quotient});
}

uint32_t float_square_root(uint32_t *fpscr, uint32_t a) {
    Number x = unpack(fpscr, a);
    if (is_nan(x))
        return quieten(fpscr, x);
    if (x.negative && x.class != NIL)
        return invalid(fpscr);
    if (x.class != FINITE)
        return pack(fpscr, x);

    x = scaled(x, 60);
    if (x.exponent % 2)
        x = scaled(x, 61);
    uint64_t root = sqrt(x.significand); /* exact in a double; the root may round up to a whole */
    root -= root * root > x.significand;
    return pack(fpscr,
                (Number){FINITE, false, x.exponent / 2, root | (root * root != x.significand)});
}

void float_compare(uint32_t *fpscr, uint32_t a, uint32_t b, bool quiet_nan_is_invalid) {
    enum { LESS = 0x8, EQUAL = 0x6, GREATER = 0x2, UNORDERED = 0x3 };
    Number x = unpack(fpscr, a), y = unpack(fpscr, b), worst = worse(x, y);
    int32_t left = x.class == NIL ? 0 : (x.negative ? -1 : 1) * (int32_t)(a & ~FLOAT_SIGN);
    int32_t right = y.class == NIL ? 0 : (y.negative ? -1 : 1) * (int32_t)(b & ~FLOAT_SIGN);
    uint32_t nzcv = is_nan(worst)  ? UNORDERED
                    : left < right ? LESS
                    : left > right ? GREATER
                                   : EQUAL;
    if (worst.class == SIGNALLING_NAN || (worst.class == QUIET_NAN && quiet_nan_is_invalid))
        *fpscr |= INVALID;
    *fpscr = (*fpscr & ~FPSCR_NZCV) | nzcv << 28;
}

uint32_t float_to_fixed(uint32_t *fpscr, uint32_t a, Fixed fixed, Rounding rounding) {
    Number x = unpack(fpscr, a);
    if (is_nan(x))
        *fpscr |= INVALID;
    if (is_nan(x) || x.class == NIL)
        return 0;

    uint64_t span = (uint64_t)1 << (fixed.width - !fixed.is_unsigned);
    uint64_t most = !x.negative ? span - 1 : fixed.is_unsigned ? 0 : span, magnitude = UINT64_MAX;
    bool inexact = false;
    x.exponent += fixed.fraction_bits;
    if (x.class == FINITE && x.exponent < 32)
        magnitude = round_to_unit(x, 0, rounding, &inexact);
    *fpscr |= magnitude > most ? INVALID : inexact ? INEXACT : 0;
    if (magnitude > most)
        magnitude = most;
    return x.negative ? -magnitude : magnitude;
}

uint32_t float_from_fixed(uint32_t *fpscr, uint32_t a, Fixed fixed, Rounding rounding) {
    int64_t value = fixed.is_unsigned ? (int64_t)(a & UINT32_MAX >> (32 - fixed.width))
                                      : sign_extend(a, fixed.width);
    Number x = {value ? FINITE : NIL, value < 0, -(int)fixed.fraction_bits,
                value < 0 ? -value : value};
    return pack_as(fpscr, x, SINGLE, rounding);
}

uint16_t float_to_half(uint32_t *fpscr, uint32_t a) {
    Number x = unpack(fpscr, a);
    Format half = half_format(*fpscr);
    if (!is_nan(x))
        return pack_as(fpscr, x, half, rounding_of(*fpscr));
    if (!half.has_infinity) {
        *fpscr |= INVALID;
        return x.negative << 15;
    }
    uint32_t nan = quieten(fpscr, x); /* keeps its sign, its ones and the top of its fraction */
    return (nan >> 16 & 0x8000) | (nan >> 13 & 0x7FFF);
}

uint32_t float_from_half(uint32_t *fpscr, uint16_t a) {
    Number x = unpack_as(fpscr, a, half_format(*fpscr));
    if (!is_nan(x))
        return pack(fpscr, x);
    x.significand <<= 13;
    return quieten(fpscr, x);
}
