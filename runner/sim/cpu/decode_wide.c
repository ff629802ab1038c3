/* The 32-bit Thumb encodings: the ARM, section A5.3. The first halfword is bits 31 to 16. */
#include "decode.h"

#define RN    BITS(19, 16)
#define RT    BITS(15, 12)
#define RD    BITS(11, 8)
#define RM    BITS(3, 0)
#define IMM5  (BITS(14, 12) << 2 | BITS(7, 6))
#define IMM12 (BIT(26) << 11 | BITS(14, 12) << 8 | BITS(7, 0))

static unsigned or_zero(unsigned reg) { return reg == PC ? ZERO : reg; }

static Insn with_ra(Insn insn, unsigned ra) {
    insn.ra = ra;
    return insn;
}

static Insn load_store_multiple(uint32_t code) {
    bool load = BIT(20), write_back = BIT(21), down = BIT(24);
    uint32_t list = BITS(15, 0);
    if (BIT(24) == BIT(23) || __builtin_popcount(list) < 2 || BIT(SP) ||
        (BIT(PC) && (!load || BIT(LR))) || (write_back && BIT(RN)))
        return undefined();
    Addressing form = write_back ? (down ? PRE_INDEX : POST_INDEX) : (down ? BELOW : OFFSET);
    return register_list(load, RN, list, form);
}

static Insn load_store_dual(uint32_t code, uint32_t address) {
    bool load = BIT(20), write_back = BIT(21);
    uint32_t offset = BIT(23) ? BITS(7, 0) * 4 : -(BITS(7, 0) * 4);
    if ((write_back && (RN == RT || RN == RD)) || (load && RT == RD))
        return undefined();
    Insn insn = load && RN == PC && !write_back
                    ? with_constant(OP_LDRD, RT, ZERO, literal_base(address) + offset)
                    : with_constant(load ? OP_LDRD : OP_STRD, RT, RN, offset);
    return in_form(with_ra(insn, RD), indexing(BIT(24), write_back), 2);
}

static Insn exclusive(uint32_t code, unsigned bytes, uint32_t offset, unsigned status) {
    if (RT == SP || status == SP)
        return undefined();
    if (BIT(20))
        return status == PC ? in_form(with_constant(OP_LDREX, RT, RN, offset), OFFSET, bytes)
                            : undefined();
    if (status == RN || status == RT)
        return undefined();
    return in_form(with_ra(with_constant(OP_STREX, RT, RN, offset), status), OFFSET, bytes);
}

static Insn exclusive_or_table(uint32_t code, uint32_t address) {
    if (!BIT(23))
        return exclusive(code, 4, BITS(7, 0) * 4, RD);
    if (BITS(11, 5) == 0x7A)
        return exclusive(code, 1 + BIT(4), 0, RM);
    if (!BIT(20) || BITS(15, 5) != 0x780)
        return undefined();
    Insn insn = with_registers(BIT(4) ? OP_TBH : OP_TBB, DISCARD, or_zero(RN), RM);
    insn.imm = RN == PC ? address + 4 : 0;
    return insn;
}

/* The operation and registers that the shifted-register and constant forms have in common. */
static Insn data_processing(uint32_t code) {
    static const Operation ops[16] = {[0] = OP_AND,  [1] = OP_BIC, [2] = OP_ORR,  [3] = OP_ORN,
                                      [4] = OP_EOR,  [8] = OP_ADD, [10] = OP_ADC, [11] = OP_SBC,
                                      [13] = OP_SUB, [14] = OP_RSB};
    Operation op = ops[BITS(24, 21)];
    bool moves = op == OP_ORR || op == OP_ORN;
    bool compares =
        RD == PC && BIT(20) && (op == OP_AND || op == OP_EOR || op == OP_ADD || op == OP_SUB);
    return flagged(with_registers(op, compares ? DISCARD : RD, moves ? or_zero(RN) : RN, ZERO),
                   BIT(20));
}

static Insn shifted_register(uint32_t code) {
    if (BIT(15))
        return undefined();
    Insn insn = data_processing(code);
    if (BITS(24, 20) == 12 && !BIT(4))
        insn.op = BIT(5) ? OP_PKHTB : OP_PKHBT;
    insn.rm = RM;
    return shifted(insn, BITS(5, 4), IMM5);
}

/* The ARM's ThumbExpandImm. A rotated constant, marked by its `amount`, also gives the carry. */
static Insn modified_constant(uint32_t code) {
    static const uint32_t patterns[] = {1, 0x00010001, 0x01000100, 0x01010101};
    unsigned selector = IMM12 >> 8, rotation = selector < 4 ? 0 : IMM12 >> 7;
    Insn insn = data_processing(code);
    insn.imm =
        rotation ? rotate_right(0x80 | BITS(6, 0), rotation) : BITS(7, 0) * patterns[selector];
    return selector && !insn.imm ? undefined() : in_form(insn, IMMEDIATE, rotation);
}

static Insn saturation(uint32_t code) {
    bool is_unsigned = BIT(23), halves = BIT(21) && !IMM5;
    if (halves && BIT(4))
        return undefined();
    Operation op =
        halves ? (is_unsigned ? OP_USAT16 : OP_SSAT16) : (is_unsigned ? OP_USAT : OP_SSAT);
    return in_form(with_constant(op, RD, RN, BITS(4, 0) + !is_unsigned), BIT(21) ? BY_ASR : BY_LSL,
                   IMM5);
}

static Insn bit_field(uint32_t code) {
    unsigned low = IMM5, last = BITS(4, 0);
    uint32_t mask = (2u << last) - 1;
    switch (BITS(23, 21)) {
    case 2:
        return low + last > 31 ? undefined()
                               : in_form(with_constant(OP_SBFX, RD, RN, last + 1), 0, low);
    case 6:
        return low + last > 31 ? undefined()
                               : in_form(with_constant(OP_UBFX, RD, RN, mask), 0, low);
    case 3:
        return last < low
                   ? undefined()
                   : in_form(with_constant(OP_BFI, RD, or_zero(RN), mask >> low << low), 0, low);
    case 7:
        return undefined();
    default:
        return saturation(code);
    }
}

static Insn plain_constant(uint32_t code, uint32_t address) {
    if (BIT(24))
        return BIT(26) || BIT(20) || BIT(5) ? undefined() : bit_field(code);
    switch (BITS(23, 20)) {
    case 0:
        return RN == PC ? alu_immediate(OP_ORR, RD, ZERO, literal_base(address) + IMM12)
                        : alu_immediate(OP_ADD, RD, RN, IMM12);
    case 10:
        return RN == PC ? alu_immediate(OP_ORR, RD, ZERO, literal_base(address) - IMM12)
                        : alu_immediate(OP_SUB, RD, RN, IMM12);
    case 4:
        return alu_immediate(OP_ORR, RD, ZERO, RN << 12 | IMM12);
    case 12:
        return with_constant(OP_MOVT, RD, RD, (RN << 12 | IMM12) << 16);
    default:
        return undefined();
    }
}

static bool is_special_register(unsigned number) {
    return number <= 3 || (number >= 5 && number <= 9) || (number >= 16 && number <= 20);
}

static Insn system_control(uint32_t code) {
    unsigned special = BITS(7, 0), fields = BITS(11, 10);
    if ((code & 0xFFF0F300) == 0xF3808000 && is_special_register(special) &&
        (special <= 3 ? fields != 0 : fields == 2))
        return in_form(with_constant(OP_MSR, DISCARD, RN, special), fields, 0);
    if ((code & 0xFFFFF000) == 0xF3EF8000 && is_special_register(special))
        return with_constant(OP_MRS, RD, ZERO, special);
    if (BITS(31, 8) == 0xF3AF80)
        return hint(BITS(7, 0));
    if (code == 0xF3BF8F2F)
        return bare(OP_CLREX, 0);
    if (BITS(31, 5) == 0xF3BF8F40 >> 5) /* DSB and DMB: accesses already complete in order */
        return bare(OP_NOP, 0);
    return BITS(31, 4) == 0xF3BF8F6 ? bare(OP_ISB, 0) : undefined();
}

static Insn branch_or_control(uint32_t code, uint32_t address, bool in_it_block) {
    uint32_t sign = BIT(26), j1 = BIT(13), j2 = BIT(11), low = BITS(10, 0) << 1;
    if (BIT(12)) {
        uint32_t offset = sign << 24 | (j1 == sign) << 23 | (j2 == sign) << 22 | BITS(25, 16) << 12;
        return bare(BIT(14) ? OP_BL : OP_B, address + 4 + sign_extend(offset | low, 25));
    }
    if (BITS(25, 23) == 7)
        return system_control(code);
    if (BIT(14) || in_it_block)
        return undefined();
    uint32_t offset = sign << 20 | j2 << 19 | j1 << 18 | BITS(21, 16) << 12;
    return in_form(bare(OP_B_COND, address + 4 + sign_extend(offset | low, 21)), BITS(25, 22), 0);
}

static Insn load_store_single(uint32_t code, uint32_t address) {
    static const Operation ops[2][2][4] = {/* by sign, direction and size */
                                           {{OP_STRB, OP_STRH, OP_STR}, {OP_LDRB, OP_LDRH, OP_LDR}},
                                           {{OP_UNDEFINED}, {OP_LDRSB, OP_LDRSH}}};
    bool load = BIT(20), unprivileged = false;
    Insn insn = with_constant(ops[BIT(24)][load][BITS(22, 21)], RT, RN, BITS(11, 0));
    if (insn.op == OP_UNDEFINED)
        return undefined();

    if (load && RN == PC) {
        insn.rn = ZERO;
        insn.imm = literal_base(address) + (BIT(23) ? insn.imm : -insn.imm);
    } else if (BIT(23)) {
        /* the 12-bit offset stands */
    } else if (BITS(11, 6) == 0) {
        insn = in_form(with_registers(insn.op, RT, RN, RM), REGISTER_OFFSET, BITS(5, 4));
    } else if (BIT(11) && (BIT(10) || BIT(8))) {
        insn.imm = BIT(9) ? BITS(7, 0) : -BITS(7, 0);
        insn.form = indexing(BIT(10), BIT(8));
        unprivileged = BITS(10, 8) == 6; /* LDRT and its kin: with no MPU, like any other */
    } else {
        return undefined();
    }

    if (writes_back(&insn) && RN == RT)
        return undefined();
    if (!load || RT != PC || unprivileged)
        return insn;
    insn.rd = DISCARD;
    if (insn.op == OP_LDR) {
        insn.op = OP_LDR_PC;
        return insn;
    }
    return writes_back(&insn) || insn.rm == PC ? undefined() : bare(OP_NOP, 0); /* PLD, PLI */
}

static Insn register_operation(uint32_t code) {
    static const Operation shifts[] = {OP_LSL, OP_LSR, OP_ASR, OP_ROR};
    static const Operation extensions[8] = {OP_SXTAH,   OP_UXTAH, OP_SXTAB16,
                                            OP_UXTAB16, OP_SXTAB, OP_UXTAB};
    static const Operation parallel[8] = {OP_ADD8, OP_ADD16, OP_ASX, OP_UNDEFINED,
                                          OP_SUB8, OP_SUB16, OP_SAX};
    static const Operation others[8][4] = {{OP_QADD, OP_QDADD, OP_QSUB, OP_QDSUB},
                                           {OP_REV, OP_REV16, OP_RBIT, OP_REVSH},
                                           {OP_SEL},
                                           {OP_CLZ}};
    unsigned group = BITS(22, 20);
    if (RT != 15 || BITS(7, 6) == 3)
        return undefined();
    if (!BIT(23) && !BIT(7))
        return BITS(6, 4) ? undefined()
                          : flagged(alu_register(shifts[BITS(22, 21)], RD, RN, RM), BIT(20));
    if (!BIT(23))
        return in_form(with_registers(extensions[group], RD, or_zero(RN), RM), 0, BITS(5, 4) * 8);
    if (!BIT(7))
        return BITS(5, 4) == 3
                   ? undefined()
                   : in_form(with_registers(parallel[group], RD, RN, RM), BITS(6, 4), 0);
    bool unary = BIT(20); /* these name their operand twice */
    if (unary && RN != RM)
        return undefined();
    return with_registers(others[group][BITS(5, 4)], RD, unary ? ZERO : RN, RM);
}

static Insn on_halves(Insn insn, Operation op, bool swap_rn, bool swap_rm) {
    insn.op = op;
    insn.imm = swap_rn * 16;
    insn.amount = swap_rm * 16;
    return insn;
}

static Insn multiply(uint32_t code) {
    Insn insn = with_ra(with_registers(OP_UNDEFINED, RD, RN, RM), or_zero(RT));
    bool accumulates = RT != PC;
    switch (BITS(22, 20) << 4 | BITS(7, 4)) {
    case 0x00:
        insn.op = accumulates ? OP_MLA : OP_MUL;
        return insn;
    case 0x01:
        insn.op = accumulates ? OP_MLS : OP_UNDEFINED;
        return insn;
    case 0x10 ... 0x13:
        return on_halves(insn, OP_SMLAXY, BIT(5), BIT(4));
    case 0x20 ... 0x21:
        return on_halves(insn, OP_SMLAD, false, BIT(4));
    case 0x30 ... 0x31:
        return on_halves(insn, OP_SMLAW, false, BIT(4));
    case 0x40 ... 0x41:
        return on_halves(insn, OP_SMLSD, false, BIT(4));
    case 0x50 ... 0x51:
    case 0x60 ... 0x61:
        insn.op = BIT(20) ? OP_SMMLA : accumulates ? OP_SMMLS : OP_UNDEFINED;
        insn.imm = BIT(4) << 31;
        return insn;
    case 0x70:
        insn.op = OP_USADA8;
        return insn;
    default:
        return undefined();
    }
}

static Insn long_multiply_or_divide(uint32_t code) {
    static const Operation plain[8] = {
        [0] = OP_SMULL, [2] = OP_UMULL, [4] = OP_SMLAL, [6] = OP_UMLAL};
    unsigned selector = BITS(22, 20) << 4 | BITS(7, 4);
    if (selector == 0x1F || selector == 0x3F)
        return RT == 15 ? with_registers(BIT(21) ? OP_UDIV : OP_SDIV, RD, RN, RM) : undefined();
    if (RT == RD)
        return undefined();
    Insn insn = with_ra(with_registers(plain[BITS(22, 20)], RT, RN, RM), RD);
    switch (selector) {
    case 0x48 ... 0x4B:
        return on_halves(insn, OP_SMLALXY, BIT(5), BIT(4));
    case 0x4C ... 0x4D:
        return on_halves(insn, OP_SMLALD, false, BIT(4));
    case 0x5C ... 0x5D:
        return on_halves(insn, OP_SMLSLD, false, BIT(4));
    case 0x66:
        insn.op = OP_UMAAL;
        return insn;
    default:
        return BITS(7, 4) ? undefined() : insn;
    }
}

Insn decode_wide(uint32_t code, uint32_t address, bool in_it_block) {
    switch (BITS(31, 24)) {
    case 0xE8 ... 0xE9:
        if (!BIT(22))
            return load_store_multiple(code);
        return BIT(24) || BIT(21) ? load_store_dual(code, address)
                                  : exclusive_or_table(code, address);
    case 0xEA ... 0xEB:
        return shifted_register(code);
    case 0xEC ... 0xEE:
        return decode_fpu(code, address);
    case 0xF0 ... 0xF7:
        if (BIT(15))
            return branch_or_control(code, address, in_it_block);
        return BIT(25) ? plain_constant(code, address) : modified_constant(code);
    case 0xF8 ... 0xF9:
        return load_store_single(code, address);
    case 0xFA:
        return register_operation(code);
    case 0xFB:
        return BIT(23) ? long_multiply_or_divide(code) : multiply(code);
    default:
        return undefined();
    }
}
