/* SPDX-License-Identifier: MIT */
/* How the Cortex-M4 code holds a Keccak state, worked out by the assembler.
 *
 * Bit interleaving (Bertoni et al., "Keccak implementation overview"): lane (x, y) is two words,
 * half 0 with its even bits and half 1 with its odd bits, at byte 8 (x + 5y) + 4 half. Rotating a
 * lane then rotates each half, and swaps them if the amount is odd.
 *
 * Lazy rotation (Adomnicai, "An update on Keccak performance on ARMv7-M"): rho is never carried
 * out. Each word lags behind its true value by a known amount,
 *
 *     true value = stored word rotated left by its lag,
 *
 * and the barrel shifter makes up the difference of lags for free wherever two words meet. Here
 * the lags are the same after every round, so the state keeps them between calls as well. Only
 * the three KeccakF1600_ functions can read it; all zero bytes are still the zero state.
 */

/* The assembler's true is -1, so each comparison is a mask. */
#define PICK(i, a, b, c, d, e)                                                                     \
    ((((i) == 0) & (a)) | (((i) == 1) & (b)) | (((i) == 2) & (c)) | (((i) == 3) & (d)) |           \
     (((i) == 4) & (e)))

/* .Lrho = the rotation of lane (x, y): FIPS 202, table 2, mod 64. */
.macro find_rho x, y
    .if (\y) == 0
        .set .Lrho, PICK(\x,  0,  1, 62, 28, 27)
    .elseif (\y) == 1
        .set .Lrho, PICK(\x, 36, 44,  6, 55, 20)
    .elseif (\y) == 2
        .set .Lrho, PICK(\x,  3, 10, 43, 25, 39)
    .elseif (\y) == 3
        .set .Lrho, PICK(\x, 41, 45, 15, 21,  8)
    .else
        .set .Lrho, PICK(\x, 18,  2, 61, 56, 14)
    .endif
.endm

/* Rho and pi make word (x, y, half) from (.Lfrom_x, x, .Lfrom_half), rotated left by .Lturn. */
.macro find_source x, y, half
    .set .Lfrom_x, ((\x) + 3 * (\y)) % 5
    find_rho .Lfrom_x, \x
    .set .Lfrom_half, ((\half) + .Lrho) % 2
    .set .Lturn, (.Lrho + .Lfrom_half) / 2
.endm

/* lag = the lag of word (x, y, half).
 *
 * The result of an instruction has the lag of its unshifted operand, which we choose thus:
 *   - the parity of a column has the lag of its word in plane 0;
 *   - theta's effect on column x has the lag of the parity of column x - 1;
 *   - after theta a word has the lag of that effect, but lane (0, 0) keeps its lag of 0;
 *   - rho adds to the lag, and chi keeps it.
 * Following these rules backwards always ends at lane (0, 0), which rho and pi leave alone. That
 * is why the lags do not drift from round to round.
 */
.macro find_lag lag, x, y, half
    .set \lag, 0
    .set .Lat_x, \x
    .set .Lat_y, \y
    .set .Lat_half, \half
    .rept 5
        .if .Lat_x + .Lat_y
            find_source .Lat_x, .Lat_y, .Lat_half
            .set \lag, (\lag + .Lturn) % 32
            .set .Lat_x, (.Lfrom_x + 4) % 5
            .set .Lat_y, 0
            .set .Lat_half, .Lfrom_half
        .endif
    .endr
.endm
