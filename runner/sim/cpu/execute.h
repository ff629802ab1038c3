/* What the files that execute instructions share. */
#pragma once

#include "cpu.h"

#define RD     cpu->r[step->insn.rd]
#define RN     cpu->r[step->insn.rn]
#define RM     cpu->r[step->insn.rm]
#define RA     cpu->r[step->insn.ra]
#define IMM    step->insn.imm
#define AMOUNT step->insn.amount

/* The 64-bit accumulator of a long multiplication. */
INLINE uint64_t pair(Cpu *cpu, Step *step) { return (uint64_t)RA << 32 | RD; }

INLINE void set_pair(Cpu *cpu, Step *step, uint64_t value) {
    RD = value;
    RA = value >> 32;
}

/* The compiler makes this a jump. Where it does not, a block's length bounds the depth. */
INLINE Step *next(Cpu *cpu, Step *step) { return step[1].run(cpu, step + 1); }

/* Defines the handler of an instruction that goes on to the next; its body follows. */
#define INSTRUCTION(name)                                                                          \
    INLINE void name##_body(Cpu *cpu, Step *step);                                                 \
    static Step *name(Cpu *cpu, Step *step) {                                                      \
        name##_body(cpu, step);                                                                    \
        return next(cpu, step);                                                                    \
    }                                                                                              \
    INLINE void name##_body(__attribute__((unused)) Cpu *cpu, __attribute__((unused)) Step *step)

Handler *handler_for(const Insn *insn);
/* Each gives NULL for an instruction that belongs to another. */
Handler *integer_handler(const Insn *insn);
Handler *dsp_handler(const Insn *insn);
Handler *access_handler(const Insn *insn);
Handler *control_handler(const Insn *insn);
Handler *fpu_handler(const Insn *insn);

/* Steps that are not instructions. */
Handler leave_block; /* to the step's exit */
Handler raise_fault; /* `form` is the reason and imm the detail */
Handler align_sp;
Handler *guard_handler(unsigned condition); /* leaves the block unless the condition holds */

/* Leaves the block for an even address that is known only now. */
Step *branch_to(Cpu *cpu, Step *step, uint32_t target);
