/* Taint tracking: which bits depend on a secret, and where they reach what takes time.
 *
 * Every bit of the registers and of memory has a shadow bit, set if it is secret. The rules keep
 * one promise: two runs that differ only in secret bits still differ only in secret bits after an
 * instruction, or else it is reported as a leak. So a rule may use the values of public bits: a
 * secret ANDed with a public zero is public. What follows from a reported branch is not tracked.
 *
 * While tainting, each instruction's step follows a step that applies its rule. The commonest have
 * a fused handler that does both. Cycles are counted as ever. */
#pragma once

#include "execute.h"

#define SECRET(number) cpu->r[SHADOW + (size_t)(number)]
#define SECRET_RD      SECRET(step->insn.rd)
#define SECRET_RN      SECRET(step->insn.rn)
#define SECRET_RM      SECRET(step->insn.rm)
#define SECRET_RA      SECRET(step->insn.ra)

#define ALL_BITS   UINT32_MAX
#define FLAG_N     (1u << 31)
#define FLAG_Z     (1u << 30)
#define FLAG_C     (1u << 29)
#define FLAG_V     (1u << 28)
#define FLAG_Q     (1u << 27)
#define FLAGS_GE   (15u << 16)
#define FLAGS_NZ   (FLAG_N | FLAG_Z)
#define FLAGS_NZC  (FLAGS_NZ | FLAG_C)
#define FLAGS_NZCV (FLAGS_NZC | FLAG_V)
#define APSR_BITS  (FLAGS_NZCV | FLAG_Q | FLAGS_GE)

/* taint.py has the same kinds, limits and layout of a Leak. */
typedef enum { LEAK_BRANCH, LEAK_ADDRESS, LEAK_DIVISION } LeakKind;
enum { MAX_LEAKS = 1 << 13, MAX_LEAK_CALLS = 31, MAX_OPEN_CALLS = 256 };

typedef struct {
    uint64_t count;
    uint32_t kind, address;
    uint32_t call_count, calls[MAX_LEAK_CALLS]; /* when it first happened, innermost first */
} Leak;

typedef struct {
    uint32_t from, return_address;
} OpenCall;

typedef struct Taint {
    uint32_t classify, declassify; /* the program's functions of those names */
    uint32_t depth, leak_count;
    uint64_t unlisted; /* occurrences that found no room */
    OpenCall calls[MAX_OPEN_CALLS];
    uint16_t slots[2 * MAX_LEAKS]; /* a hash table of indices into `leaks`, plus one */
    Leak leaks[MAX_LEAKS];
} Taint;

/* A step that goes before an instruction's own; none if `run` is NULL. */
typedef struct {
    Handler *run;
    Insn insn;
} Rule;

INLINE uint32_t all_if(bool condition) { return -(uint32_t)condition; }

/* A sum or a product carries a secret to the bits above it, never to those below. */
INLINE uint32_t upwards(uint32_t secret) { return secret | -secret; }

/* One public bit that is set settles whether a word is zero. */
INLINE bool zero_is_secret(uint32_t value, uint32_t secret) { return secret && !(value & ~secret); }

INLINE void set_bits(uint32_t *word, uint32_t which, uint32_t bits) {
    *word = (*word & ~which) | (bits & which);
}

/* taint.c. The first two return NULL, or why they cannot; tracking is then off. */
const char *taint_start(Cpu *cpu, uint32_t classify, uint32_t declassify);
const char *taint_clear(Cpu *cpu); /* makes everything public */
void taint_stop(Cpu *cpu);         /* the leaks stay readable until the next start */
/* Marks as much of a range as is mapped, and returns how much that is. */
uint64_t taint_mark(Cpu *cpu, uint32_t address, uint64_t size, bool secret);
uint8_t *shadow_at(Cpu *cpu, uint32_t address); /* NULL outside memory */
void report(Cpu *cpu, const Step *step, LeakKind kind);
void note_call(Cpu *cpu, const Step *step);
void note_indirect_branch(Cpu *cpu, uint32_t target);
/* Each gives NULL unless the instruction at this address needs a step for it. */
Handler *marking_handler(const Cpu *cpu, uint32_t address);
Handler *secret_code_handler(Cpu *cpu, uint32_t address, const Insn *insn);

/* taint_control.c */
Rule taint_rule(const Insn *insn);
Handler *fused_handler(const Insn *insn); /* NULL if it has none */
Handler taint_guard;                      /* goes before a guard, a rule and an instruction */

/* taint_alu.c */
Rule alu_rule(const Insn *insn);
Handler *fused_alu_handler(const Insn *insn);

/* taint_compute.c */
Rule compute_rule(const Insn *insn);
void taint_outputs(Cpu *cpu, const Step *step); /* all that it could write becomes secret */

/* taint_access.c */
Handler *access_rule(const Insn *insn);
Handler *fused_access_handler(const Insn *insn);
void taint_secret_access(Cpu *cpu, Step *step); /* whether it happens is secret */
