/* What the three decoders share. Each reads its encoding from a variable named `code`. */
#pragma once

#include "insn.h"

#define BITS(high, low) (code >> (low) & ((2u << ((high) - (low))) - 1))
#define BIT(position)   BITS(position, position)

Insn decode_narrow(uint32_t code, uint32_t address, bool in_it_block);
Insn decode_wide(uint32_t code, uint32_t address, bool in_it_block);
Insn decode_fpu(uint32_t code, uint32_t address);

static inline Insn with_registers(Operation op, unsigned rd, unsigned rn, unsigned rm) {
    return (Insn){.op = op, .rd = rd, .rn = rn, .rm = rm, .ra = ZERO};
}

static inline Insn with_constant(Operation op, unsigned rd, unsigned rn, uint32_t imm) {
    return (Insn){.op = op, .rd = rd, .rn = rn, .rm = ZERO, .ra = ZERO, .imm = imm};
}

static inline Insn bare(Operation op, uint32_t imm) {
    return with_constant(op, DISCARD, ZERO, imm);
}

static inline Insn undefined(void) { return bare(OP_UNDEFINED, 0); }

static inline Insn in_form(Insn insn, unsigned form, unsigned amount) {
    insn.form = form;
    insn.amount = amount;
    return insn;
}

static inline Insn flagged(Insn insn, bool sets_flags) {
    insn.sets_flags = sets_flags;
    return insn;
}

static inline Insn alu_immediate(Operation op, unsigned rd, unsigned rn, uint32_t imm) {
    return in_form(with_constant(op, rd, rn, imm), IMMEDIATE, 0);
}

static inline Insn alu_register(Operation op, unsigned rd, unsigned rn, unsigned rm) {
    return in_form(with_registers(op, rd, rn, rm), PLAIN, 0);
}

/* The ARM's DecodeImmShift: an amount of zero has its own meaning for each type of shift. */
static inline Insn shifted(Insn insn, Operand type, unsigned amount) {
    if (amount)
        return in_form(insn, type, amount);
    if (type == BY_LSL)
        return in_form(insn, PLAIN, 0);
    return type == BY_ROR ? in_form(insn, BY_RRX, 1) : in_form(insn, type, 32);
}

static inline uint32_t literal_base(uint32_t address) { return (address + 4) & ~3u; }

static inline Addressing indexing(bool before, bool write_back) {
    return !before ? POST_INDEX : write_back ? PRE_INDEX : OFFSET;
}

static inline Insn register_list(bool load, unsigned rn, uint32_t list, Addressing form) {
    if (!list)
        return undefined();
    Operation op = !load ? OP_STM : list >> PC ? OP_LDM_PC : OP_LDM;
    return in_form(with_constant(op, DISCARD, rn, list), form, __builtin_popcount(list));
}

static inline Insn hint(unsigned number) {
    static const Operation hints[] = {OP_NOP, OP_NOP /* YIELD */, OP_WFE, OP_WFI, OP_SEV};
    return bare(number <= 4 ? hints[number] : OP_NOP, 0);
}
