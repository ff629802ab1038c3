/* The FPv4-SP encodings: the ARM, chapter A6. Doubles can be moved but not computed with. */
#include "decode.h"

#define RN        BITS(19, 16)
#define RT        BITS(15, 12)
#define SD        (S0 + (BITS(15, 12) << 1 | BIT(22)))
#define SN        (S0 + (BITS(19, 16) << 1 | BIT(7)))
#define SM        (S0 + (BITS(3, 0) << 1 | BIT(5)))
#define IS_DOUBLE BIT(8)

static Insn move_pair(uint32_t code) {
    bool to_core = BIT(20);
    if (BITS(7, 6) || !BIT(4) || (IS_DOUBLE && BIT(5)) || SM == S0 + 31 || (to_core && RT == RN))
        return undefined();
    Insn insn = to_core ? with_registers(OP_VMOV_PAIR, RT, SM, SM + 1)
                        : with_registers(OP_VMOV_PAIR, SM, RT, RN);
    insn.ra = to_core ? RN : SM + 1;
    return insn;
}

static Insn load_store(uint32_t code, uint32_t address) {
    bool before = BIT(24), up = BIT(23), write_back = BIT(21), load = BIT(20);
    unsigned words = BITS(7, 0);
    Insn insn = with_constant(load ? OP_VLDM : OP_VSTM, SD, RN, up ? words * 4 : -(words * 4));
    if (IS_DOUBLE && BIT(22))
        return undefined();

    if (before && !write_back) {
        if (load && RN == PC) {
            insn.rn = ZERO;
            insn.imm += literal_base(address);
        }
        if (IS_DOUBLE)
            return in_form(insn, OFFSET, 2);
        insn.op = load ? OP_VLDR : OP_VSTR;
        return insn;
    }
    if (IS_DOUBLE) /* an odd count (FLDMX, FSTMX) skips a word */
        words &= ~1u;
    if (before == up || !words || SD + words > S0 + 32)
        return undefined();
    if (!write_back)
        insn.imm = 0;
    return in_form(insn, write_back ? indexing(before, true) : OFFSET, words);
}

static Insn move_word(uint32_t code) {
    bool to_core = BIT(20);
    if (BITS(6, 0) != 0x10)
        return undefined();
    if (BITS(23, 21) == 7 && RN == 1 && !BITS(8, 7)) {
        if (!to_core)
            return with_registers(OP_VMSR, DISCARD, ZERO, RT);
        return RT == PC ? bare(OP_VMRS_FLAGS, 0) : with_registers(OP_VMRS, RT, ZERO, ZERO);
    }
    if (BITS(23, 22) || (IS_DOUBLE ? BIT(7) : BIT(21)))
        return undefined();
    unsigned single = SN + BIT(21); /* bit 21 picks the half of a double */
    return to_core ? with_registers(OP_VMOV, RT, ZERO, single)
                   : with_registers(OP_VMOV, single, ZERO, RT);
}

static Insn conversion(Operation op, unsigned rd, unsigned rm, unsigned width, unsigned fraction,
                       Conversions how) {
    Insn insn = in_form(with_registers(op, rd, ZERO, rm), how, fraction);
    insn.imm = width;
    return insn;
}

static Insn fixed_point(uint32_t code) {
    unsigned width = BIT(7) ? 32 : 16, whole_bits = SM - S0;
    if (whole_bits > width)
        return undefined();
    return conversion(BIT(18) ? OP_VCVT_TO_FIXED : OP_VCVT_FROM_FIXED, SD, SD, width,
                      width - whole_bits, BIT(16) * UNSIGNED_FIXED);
}

/* The ARM's VFPExpandImm. */
static uint32_t float_constant(uint32_t code) {
    return BIT(19) << 31 | (BIT(18) ? 0x1Fu : 0x20u) << 25 | BITS(17, 16) << 23 | BITS(3, 0) << 19;
}

static Insn one_operand(uint32_t code) {
    if (!BIT(6))
        return BIT(7) || BIT(5) ? undefined()
                                : with_constant(OP_VMOV, SD, ZERO, float_constant(code));
    Operation compare = BIT(7) ? OP_VCMPE : OP_VCMP;
    switch (BITS(19, 16)) {
    case 0:
        return with_registers(BIT(7) ? OP_VABS : OP_VMOV, SD, ZERO, SM);
    case 1:
        return with_registers(BIT(7) ? OP_VSQRT : OP_VNEG, SD, ZERO, SM);
    case 2:
        return in_form(with_registers(OP_VCVT_FROM_HALF, SD, ZERO, SM), 0, BIT(7) * 16);
    case 3:
        return in_form(with_registers(OP_VCVT_TO_HALF, SD, SD, SM), 0, BIT(7) * 16);
    case 4:
        return with_registers(compare, DISCARD, SD, SM);
    case 5:
        return SM == S0 ? with_registers(compare, DISCARD, SD, ZERO) : undefined();
    case 8:
        return conversion(OP_VCVT_FROM_FIXED, SD, SM, 32, 0,
                          !BIT(7) * UNSIGNED_FIXED | FPSCR_ROUNDING);
    case 12 ... 13:
        return conversion(OP_VCVT_TO_FIXED, SD, SM, 32, 0,
                          !BIT(16) * UNSIGNED_FIXED | !BIT(7) * FPSCR_ROUNDING);
    case 10 ... 11:
    case 14 ... 15:
        return fixed_point(code);
    default:
        return undefined();
    }
}

static Insn accumulation(uint32_t code, Operation op, bool negate_addend) {
    Insn insn = with_registers(op, SD, SN, SM);
    insn.ra = SD;
    return in_form(insn, BIT(6) * NEGATE_PRODUCT | negate_addend * NEGATE_ADDEND, 0);
}

static Insn arithmetic(uint32_t code) {
    if (IS_DOUBLE)
        return undefined();
    switch (BIT(23) << 2 | BITS(21, 20)) {
    case 0 ... 1: /* VMLA, VMLS; VNMLS, VNMLA */
        return accumulation(code, OP_VMLA, BIT(20));
    case 2:
        return with_registers(BIT(6) ? OP_VNMUL : OP_VMUL, SD, SN, SM);
    case 3:
        return with_registers(BIT(6) ? OP_VSUB : OP_VADD, SD, SN, SM);
    case 4:
        return BIT(6) ? undefined() : with_registers(OP_VDIV, SD, SN, SM);
    case 5 ... 6: /* VFNMS, VFNMA; VFMA, VFMS */
        return accumulation(code, OP_VFMA, BIT(20));
    default:
        return one_operand(code);
    }
}

Insn decode_fpu(uint32_t code, uint32_t address) {
    if (BITS(11, 9) != 5) /* only coprocessors 10 and 11 exist */
        return undefined();
    Insn insn = BIT(25)             ? (BIT(4) ? move_word(code) : arithmetic(code))
                : BITS(24, 21) == 2 ? move_pair(code)
                                    : load_store(code, address);
    insn.needs_fpu = insn.op != OP_UNDEFINED;
    return insn;
}
