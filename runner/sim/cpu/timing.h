/* What an instruction costs on a Cortex-M4 with no flash wait states.
 *
 * Most rules depend only on an instruction and the one before it, and are applied once, when it is
 * translated (timing.c). Those here depend on addresses and operands. The sources are:
 *
 *   [TRM]    Arm, "Cortex-M4 Technical Reference Manual" (DDI 0439D): tables 3-1 and 7-1, and
 *            section 3.3.2, "Load/store timings"
 *   [jnk0le] measurements in github.com/jnk0le/random, "pipeline cycle test/doc/cortex_m3m4.md"
 *   [comp]   measurements under https://compendium.i-0.nl/docs/: "Alignment rules"
 *            (instruction-alignment/rules) and "Division timing"
 * (computational-operations/division)
 *
 * Not modelled: flash wait states and caches, the prefetch queue beyond two rules of alignment,
 * contention between fetches and data, and integer work that overlaps VDIV or VSQRT.
 */
#pragma once

#include "insn.h"

/* What the rules remember of the instructions before. All zero when there are none. */
typedef struct {
    uint8_t previous;   /* what sort the last instruction was */
    uint8_t results[2]; /* the registers that it is still producing; an access's base is second */
    uint8_t straddles;  /* how many in a row lay across a word boundary, up to a charged run */
    bool narrow;
    bool branched;
} Pipeline;

/* How an access can gain from the access just before it, if both go to the same bank. */
typedef enum { NO_OVERLAP, HIDES_LATENCY, SAVES_CYCLE, OVERLAP_COUNT } Overlap;

/* Why an instruction takes more than one cycle, or less. harness/profile.py has the same list. */
typedef enum {
    FOR_LOAD,
    FOR_STORE,
    FOR_MULTIPLE,
    FOR_DEPENDENCY,
    FOR_WRITE_BUFFER,
    FOR_BANK,
    FOR_DATA_ALIGNMENT,
    FOR_CODE_ALIGNMENT,
    FOR_BRANCH,
    FOR_DIVISION,
    FOR_FLOAT,
    FOR_PIPELINING,
    FOR_FOLDING,
    CAUSE_COUNT,
} Cause;

/* The cycles beyond an instruction's first. A saving is negative. */
typedef struct {
    uint16_t causes; /* a bit for each that may have any */
    int16_t cycles[CAUSE_COUNT];
} Extra;

INLINE void add_extra(Extra *extra, Cause cause, int cycles) {
    if (cycles) {
        extra->causes |= 1 << cause;
        extra->cycles[cause] += cycles;
    }
}

typedef struct {
    unsigned cycles; /* one, and the extra ones */
    Extra extra;
    Overlap overlap;
} Cost;

typedef enum { EXECUTED, SKIPPED, TAKEN } Outcome;

/* Prices an instruction and moves the pipeline past it. */
Cost price(Pipeline *pipeline, const Insn *insn, uint32_t address, Outcome outcome);

/* Nothing overlaps between different memories [jnk0le]. A read that does not overlap also waits
 * for its bank: one cycle in SRAM2 and SRAM3 of the STM32L4R5. That these are slower is reported in
 * pqm4's pull request 193; the form of the rule is inferred from pqm4's published counts. */
INLINE int bank_cycles(Overlap overlap, bool same_bank, unsigned latency) {
    return same_bank && overlap != NO_OVERLAP ? -(overlap == SAVES_CYCLE) : (int)latency;
}

/* An unaligned access is split in two, or in three for a word at an odd address [TRM]. */
INLINE unsigned unaligned_cycles(uint32_t address, unsigned bytes) {
    return address % bytes == 0 ? 0 : bytes == 4 && address % 2 ? 2 : 1;
}

/* Division takes 2 to 12 cycles and ends early [TRM]. Measured, it takes a cycle for each four bits
 * by which the dividend's magnitude is longer than the divisor's [comp]. */
INLINE unsigned division_cycles(uint32_t dividend, uint32_t divisor) {
    if (!dividend || !divisor)
        return 2;
    int excess_bits = __builtin_clz(divisor) - __builtin_clz(dividend);
    return excess_bits < 0 ? 3 : 5 + excess_bits / 4;
}
