/* The 16-bit Thumb encodings: the ARM, section A5.2. */
#include "decode.h"

static Insn shift_add_move(uint32_t code, bool sets_flags) {
    unsigned rd = BITS(2, 0), rn = BITS(5, 3), rdn = BITS(10, 8), imm8 = BITS(7, 0);
    switch (BITS(13, 11)) {
    case 3: {
        Operation op = BIT(9) ? OP_SUB : OP_ADD;
        return flagged((BIT(10) ? alu_immediate : alu_register)(op, rd, rn, BITS(8, 6)),
                       sets_flags);
    }
    case 4:
        return flagged(alu_immediate(OP_ORR, rdn, ZERO, imm8), sets_flags);
    case 5:
        return flagged(alu_immediate(OP_SUB, DISCARD, rdn, imm8), true);
    case 6:
        return flagged(alu_immediate(OP_ADD, rdn, rdn, imm8), sets_flags);
    case 7:
        return flagged(alu_immediate(OP_SUB, rdn, rdn, imm8), sets_flags);
    default:
        if (BITS(12, 6) == 0 && !sets_flags) /* MOVS inside an IT block */
            return undefined();
        return flagged(shifted(alu_register(OP_ORR, rd, ZERO, rn), BITS(12, 11), BITS(10, 6)),
                       sets_flags);
    }
}

static Insn data_processing(uint32_t code, bool sets_flags) {
    static const Operation ops[16] = {OP_AND, OP_EOR, OP_LSL, OP_LSR, OP_ASR, OP_ADC,
                                      OP_SBC, OP_ROR, OP_AND, OP_RSB, OP_SUB, OP_ADD,
                                      OP_ORR, OP_MUL, OP_BIC, OP_ORN};
    unsigned rdn = BITS(2, 0), rm = BITS(5, 3);
    Operation op = ops[BITS(9, 6)];
    switch (BITS(9, 6)) {
    case 8:  /* TST */
    case 10: /* CMP */
    case 11: /* CMN */
        return flagged(alu_register(op, DISCARD, rdn, rm), true);
    case 9: /* NEG */
        return flagged(alu_immediate(op, rdn, rm, 0), sets_flags);
    case 15: /* MVN */
        return flagged(alu_register(op, rdn, ZERO, rm), sets_flags);
    default:
        return flagged(alu_register(op, rdn, rdn, rm), sets_flags);
    }
}

static Insn add_to_pc(unsigned rm, uint32_t imm) {
    Insn insn = bare(OP_ADD_PC, imm);
    insn.rm = rm;
    return insn;
}

static Insn high_registers(uint32_t code, uint32_t address) {
    unsigned rdn = BIT(7) << 3 | BITS(2, 0), rm = BITS(6, 3);
    switch (BITS(9, 8)) {
    case 0:
        if (rdn == PC)
            return add_to_pc(rm, address + 4);
        return rm == PC ? alu_immediate(OP_ADD, rdn, rdn, address + 4)
                        : alu_register(OP_ADD, rdn, rdn, rm);
    case 1:
        return flagged(alu_register(OP_SUB, DISCARD, rdn, rm), true);
    case 2:
        if (rdn == PC)
            return add_to_pc(rm, 0);
        return rm == PC ? alu_immediate(OP_ORR, rdn, ZERO, address + 4)
                        : alu_register(OP_ORR, rdn, ZERO, rm);
    default:
        return BITS(2, 0) ? undefined()
                          : with_registers(BIT(7) ? OP_BLX : OP_BX, DISCARD, ZERO, rm);
    }
}

static Insn if_then(uint32_t code, bool in_it_block) {
    unsigned condition = BITS(7, 4), mask = BITS(3, 0);
    bool has_never = condition == 15 || (condition == 14 && __builtin_popcount(mask) != 1);
    return in_it_block || has_never ? undefined() : bare(OP_IT, BITS(7, 0));
}

static Insn miscellaneous(uint32_t code, uint32_t address, bool in_it_block) {
    static const Operation extensions[] = {OP_SXTAH, OP_SXTAB, OP_UXTAH, OP_UXTAB};
    static const Operation reversals[] = {OP_REV, OP_REV16, OP_UNDEFINED, OP_REVSH};
    unsigned rd = BITS(2, 0), rm = BITS(5, 3);
    switch (BITS(11, 8)) {
    case 0:
        return alu_immediate(BIT(7) ? OP_SUB : OP_ADD, SP, SP, BITS(6, 0) * 4);
    case 1:
    case 3:
    case 9:
    case 11: {
        uint32_t target = address + 4 + (BIT(9) << 6 | BITS(7, 3) << 1);
        return in_it_block ? undefined()
                           : with_constant(BIT(11) ? OP_CBNZ : OP_CBZ, DISCARD, rd, target);
    }
    case 2:
        return with_registers(extensions[BITS(7, 6)], rd, ZERO, rm);
    case 4:
    case 5:
        return register_list(false, SP, BIT(8) << LR | BITS(7, 0), PRE_INDEX);
    case 6:
        if (BITS(7, 5) != 3 || BITS(3, 2) || !BITS(1, 0) || in_it_block)
            return undefined();
        return in_form(bare(OP_CPS, BIT(4)), BITS(1, 0), 0);
    case 10:
        return with_registers(reversals[BITS(7, 6)], rd, ZERO, rm);
    case 12:
    case 13:
        return register_list(true, SP, BIT(8) << PC | BITS(7, 0), POST_INDEX);
    case 14:
        return bare(OP_BKPT, BITS(7, 0));
    case 15:
        return BITS(3, 0) ? if_then(code, in_it_block) : hint(BITS(7, 4));
    default:
        return undefined();
    }
}

static Insn conditional_branch(uint32_t code, uint32_t address, bool in_it_block) {
    unsigned condition = BITS(11, 8);
    if (condition == 15)
        return bare(OP_SVC, BITS(7, 0));
    if (condition == 14 || in_it_block)
        return undefined();
    return in_form(bare(OP_B_COND, address + 4 + sign_extend(code << 1, 9)), condition, 0);
}

Insn decode_narrow(uint32_t code, uint32_t address, bool in_it_block) {
    static const Operation indexed[] = {OP_STR, OP_STRH, OP_STRB, OP_LDRSB,
                                        OP_LDR, OP_LDRH, OP_LDRB, OP_LDRSH};
    unsigned rt = BITS(2, 0), rn = BITS(5, 3), imm5 = BITS(10, 6);
    unsigned upper = BITS(10, 8), imm8 = BITS(7, 0);
    bool load = BIT(11);

    switch (BITS(15, 12)) {
    case 0 ... 3:
        return shift_add_move(code, !in_it_block);
    case 4:
        if (load)
            return with_constant(OP_LDR, upper, ZERO, literal_base(address) + imm8 * 4);
        return BIT(10) ? high_registers(code, address) : data_processing(code, !in_it_block);
    case 5:
        return in_form(with_registers(indexed[BITS(11, 9)], rt, rn, BITS(8, 6)), REGISTER_OFFSET,
                       0);
    case 6:
        return with_constant(load ? OP_LDR : OP_STR, rt, rn, imm5 * 4);
    case 7:
        return with_constant(load ? OP_LDRB : OP_STRB, rt, rn, imm5);
    case 8:
        return with_constant(load ? OP_LDRH : OP_STRH, rt, rn, imm5 * 2);
    case 9:
        return with_constant(load ? OP_LDR : OP_STR, upper, SP, imm8 * 4);
    case 10:
        return BIT(11) ? alu_immediate(OP_ADD, upper, SP, imm8 * 4)
                       : alu_immediate(OP_ORR, upper, ZERO, literal_base(address) + imm8 * 4);
    case 11:
        return miscellaneous(code, address, in_it_block);
    case 12:
        return register_list(load, upper, imm8, load && (imm8 >> upper & 1) ? OFFSET : POST_INDEX);
    case 13:
        return conditional_branch(code, address, in_it_block);
    default:
        return bare(OP_B, address + 4 + sign_extend(code << 1, 12));
    }
}
