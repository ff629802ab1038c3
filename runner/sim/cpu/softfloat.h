/* Single-precision arithmetic as the ARM's section A2.5 defines it, done in integers so that no
 * result depends on the host. Each function obeys the modes in `fpscr` and raises its flags. */
#pragma once

#include "insn.h"

#define FLOAT_SIGN 0x80000000u
#define FPSCR_NZCV 0xF0000000u
#define FPSCR_BITS 0xF7C0009Fu /* all that exist */

typedef enum { TO_NEAREST, TO_PLUS_INFINITY, TO_MINUS_INFINITY, TO_ZERO } Rounding;

INLINE Rounding rounding_of(uint32_t fpscr) { return fpscr >> 22 & 3; }

/* An integer of 16 or 32 bits, divided by 2^fraction_bits. */
typedef struct {
    unsigned width, fraction_bits;
    bool is_unsigned;
} Fixed;

uint32_t float_add(uint32_t *fpscr, uint32_t a, uint32_t b);
uint32_t float_subtract(uint32_t *fpscr, uint32_t a, uint32_t b);
uint32_t float_multiply(uint32_t *fpscr, uint32_t a, uint32_t b);
uint32_t float_divide(uint32_t *fpscr, uint32_t a, uint32_t b);
uint32_t float_square_root(uint32_t *fpscr, uint32_t a);
/* addend + a * b, rounded once */
uint32_t float_multiply_add(uint32_t *fpscr, uint32_t addend, uint32_t a, uint32_t b);
/* The answer is in the N, Z, C and V of `fpscr`. */
void float_compare(uint32_t *fpscr, uint32_t a, uint32_t b, bool quiet_nan_is_invalid);

uint32_t float_to_fixed(uint32_t *fpscr, uint32_t a, Fixed fixed, Rounding rounding);
uint32_t float_from_fixed(uint32_t *fpscr, uint32_t a, Fixed fixed, Rounding rounding);
uint16_t float_to_half(uint32_t *fpscr, uint32_t a);
uint32_t float_from_half(uint32_t *fpscr, uint16_t a);
