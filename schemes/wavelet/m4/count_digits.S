/* SPDX-License-Identifier: MIT */
/* bool count_digits(uint32_t *counters, unsigned factor, const uint8_t *bytes, size_t count)
 *
 * Loads come in runs from one memory, in which each takes one cycle.
 * r4-r7 four bytes and then their digits, r8-r11 their counters.
 */
#include "trits.inc"

counters .req r0
factor   .req r1
bytes    .req r2
count    .req r3
table    .req r12
seen     .req lr

/* Applies a macro to each of up to four bytes: its place, and the registers for it. */
.macro each step, from, many
    \step \from, r4, r8
    .if \many == 4
        \step (\from+1), r5, r9
        \step (\from+2), r6, r10
        \step (\from+3), r7, r11
    .endif
.endm

.macro load_byte at, digits, counter
    ldrb.w \digits, [bytes, #\at]
.endm

.macro look_up at, digits, counter
    ldr.w \digits, [table, \digits, lsl #2]
.endm

.macro load_counter at, digits, counter
    ldr.w \counter, [counters, #4 * \at]
.endm

.macro accumulate at, digits, counter
    mla \counter, \digits, factor, \counter
    str.w \counter, [counters, #4 * \at]
    orr.w seen, seen, \digits
.endm

/* Goes on while `many` * `times` bytes are left. */
.macro count_by many, times
    b.w 2f
1:  .set .Lat, 0
    .rept \times
        each load_byte, .Lat, \many
        each look_up, .Lat, \many
        each load_counter, .Lat, \many
        each accumulate, .Lat, \many
        .set .Lat, .Lat + \many
    .endr
    add.w bytes, bytes, #\many * \times
    add.w counters, counters, #4 * \many * \times
2:  subs.w count, count, #\many * \times
    bcs.w 1b
    add.w count, count, #\many * \times
.endm

pqrig_function count_digits
    movw table, #:lower16:byte_counters
    movt table, #:upper16:byte_counters
    mov.w seen, #0
    count_by 4, 4
    count_by 1, 1
    mvn.w r0, seen
    lsr.w r0, r0, #31 /* NOT_DIGITS */
pqrig_end_function
