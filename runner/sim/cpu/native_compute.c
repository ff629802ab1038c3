/* Code for the commonest instructions that compute. Each leaves its result in RAX. */
#include "native.h"

#define INSN (&compiler->step->insn)
#define RD   guest(compiler, INSN->rd)
#define RN   guest(compiler, INSN->rn)
#define RM   guest(compiler, INSN->rm)
#define RA   guest(compiler, INSN->ra)

static const Shift shifts[] = {
    [BY_LSL] = X_SHL, [BY_LSR] = X_SHR, [BY_ASR] = X_SAR, [BY_ROR] = X_ROR, [BY_RRX] = X_RCR};

static void save_carry(HostCondition condition) { x86(X_SET_IF | condition, 0, FIELD(carry)); }

/* The host's carry becomes the core's, or else its opposite, which is a borrow. */
static void restore_carry(bool as_borrow) {
    x86_compare_8(FIELD(carry), 1);
    if (!as_borrow)
        x86_complement_carry();
}

static void load_shifted(HostRegister reg, Place from, Shift shift, unsigned amount) {
    x86(X_LOAD, reg, from);
    x86_shift(shift, reg, amount);
}

/* The host's shifts by 1 to 31 leave the same carry as the core's. */
static void second_operand(HostRegister reg, Compiler *compiler) {
    if (INSN->form == BY_RRX)
        restore_carry(false);
    if (INSN->form == IMMEDIATE)
        x86_set(in(reg), INSN->imm);
    else if (INSN->form == PLAIN)
        x86(X_LOAD, reg, RM);
    else
        load_shifted(reg, RM, shifts[INSN->form], INSN->amount);
}

static void logical(Compiler *compiler) {
    static const Opcode opcodes[] = {
        [OP_AND] = X_AND, [OP_BIC] = X_AND, [OP_ORR] = X_OR, [OP_ORN] = X_OR, [OP_EOR] = X_XOR};
    second_operand(RAX, compiler);
    if (INSN->sets_flags && INSN->form <= BY_RRX)
        save_carry(IF_BELOW);
    if (INSN->sets_flags && INSN->form == IMMEDIATE && INSN->amount)
        x86_set_8(FIELD(carry), INSN->imm >> 31);
    if (INSN->op == OP_BIC || INSN->op == OP_ORN)
        x86_not(RAX);
    if (INSN->rn != ZERO || opcodes[INSN->op] == X_AND)
        x86(opcodes[INSN->op], RAX, RN);
}

static void arithmetic(Compiler *compiler) {
    static const Opcode opcodes[] = {
        [OP_ADD] = X_ADD, [OP_ADC] = X_ADC, [OP_SUB] = X_SUB, [OP_SBC] = X_SBB, [OP_RSB] = X_SUB};
    bool adds = INSN->op == OP_ADD || INSN->op == OP_ADC;
    bool rn_first = INSN->op == OP_SUB || INSN->op == OP_SBC;
    second_operand(rn_first ? RCX : RAX, compiler);
    if (rn_first)
        x86(X_LOAD, RAX, RN);
    if (INSN->op == OP_ADC || INSN->op == OP_SBC)
        restore_carry(!adds);
    x86(opcodes[INSN->op], RAX, rn_first ? in(RCX) : RN);
    if (INSN->sets_flags) {
        save_carry(adds ? IF_BELOW : IF_NOT_BELOW);
        x86(X_SET_IF | IF_OVERFLOW, 0, FIELD(overflow));
    }
}

static void shift_by_register(Compiler *compiler, Operand type) {
    x86(X_LOAD, RCX, RM);
    x86(X_LOAD_U8, RCX, in(RCX));
    x86(type == BY_ASR ? X_LOAD_S32 : X_LOAD, RAX, RN);
    if (INSN->sets_flags) { /* on both, an amount of zero leaves the carry as it is */
        x86_constant(X_CMP, in(RCX), 32);
        x86_jump(IF_NOT_BELOW, compiler->handler);
        restore_carry(false);
        x86_shift_by_cl(shifts[type], RAX);
        save_carry(IF_BELOW);
    } else if (type == BY_ROR) {
        x86_shift_by_cl(X_ROR, RAX);
    } else { /* any amount above 32 acts as 32 */
        x86_set(in(R11), 32);
        x86(X_CMP, RCX, in(R11));
        x86(X_LOAD_IF | IF_ABOVE, RCX, in(R11));
        x86_shift_by_cl(shifts[type] | X_64, RAX);
    }
}

/* The bits of `mask` from RAX, and the others from `rest`. */
static void merge(uint32_t mask, Place rest) {
    x86(X_XOR, RAX, rest);
    x86_constant(X_AND, in(RAX), mask);
    x86(X_XOR, RAX, rest);
}

static void extend(Compiler *compiler, Opcode extension) {
    load_shifted(RAX, RM, X_ROR, INSN->amount);
    x86(extension, RAX, in(RAX));
    if (INSN->rn != ZERO)
        x86(X_ADD, RAX, RN);
}

static void add_word(Place word, unsigned position) {
    x86(X_LOAD, RCX, word);
    x86_shift(X_SHL | X_64, RCX, position);
    x86(X_ADD | X_64, RAX, in(RCX));
}

static void long_multiply(Compiler *compiler) {
    Opcode load = INSN->op == OP_SMULL || INSN->op == OP_SMLAL ? X_LOAD_S32 : X_LOAD;
    x86(load, RAX, RN);
    x86(load, RCX, RM);
    x86(X_IMUL | X_64, RAX, in(RCX));
    if (INSN->op != OP_SMULL && INSN->op != OP_UMULL) {
        add_word(RD, 0);
        add_word(RA, INSN->op == OP_UMAAL ? 0 : 32);
    }
    x86(X_LOAD | X_64, RCX, in(RAX));
    x86_shift(X_SHR | X_64, RCX, 32);
    set_guest(compiler, INSN->ra, RCX);
}

/* The signed half that a rotation of 0 or 16 brings to the bottom. */
static void load_half(HostRegister reg, Place word, unsigned rotation) {
    load_shifted(reg, word, X_SAR, rotation);
    if (!rotation)
        x86(X_LOAD_S16, reg, in(reg));
}

static void multiply_halves(HostRegister reg, Compiler *compiler, unsigned of_rn, unsigned of_rm) {
    load_half(reg, RN, of_rn);
    load_half(RCX, RM, of_rm);
    x86(X_IMUL, reg, in(RCX));
}

/* The handler sees to a sum that may set Q. */
static void accumulate(Compiler *compiler, Place addend) {
    x86(X_ADD, RAX, addend);
    x86_jump(IF_OVERFLOW, compiler->handler);
}

/* Lane by lane, wrapping. The saturated result tells the GE flags. */
static void parallel(Compiler *compiler) {
    const HostRegister wrapped = 0, saturated = 1, other = 2;
    bool of_halves = INSN->op == OP_ADD16 || INSN->op == OP_SUB16;
    bool adds = INSN->op == OP_ADD16 || INSN->op == OP_ADD8, is_signed = INSN->form == WRAPPING;
    unsigned opcode = (adds ? X_BYTES_ADD : X_BYTES_SUB) + of_halves;
    x86(X_TO_VECTOR, wrapped, RN);
    x86(X_TO_VECTOR, saturated, RN);
    x86(X_TO_VECTOR, other, RM);
    x86(opcode, wrapped, in(other));
    x86(opcode - (is_signed ? X_SATURATE_SIGNED : X_SATURATE_UNSIGNED), saturated, in(other));
    x86(X_FROM_VECTOR, wrapped, in(RAX));
    if (is_signed)
        x86(X_VECTOR_XOR, wrapped, in(wrapped));
    x86((is_signed ? X_BYTES_GREATER : X_BYTES_EQUAL) + of_halves, wrapped, in(saturated));
    x86(X_FROM_VECTOR, wrapped, in(RCX));
    if (is_signed || adds)
        x86_not(RCX);
    x86(X_STORE, RCX, FIELD(ge_lanes));
}

static bool compile_result(Compiler *compiler) {
    switch (INSN->op) {
    case OP_AND ... OP_RSB:
        if (INSN->form <= BY_ROR && INSN->amount == 32)
            return false;
        (INSN->op <= OP_EOR ? logical : arithmetic)(compiler);
        return true;
    case OP_SUB_SP:
        if (INSN->form != IMMEDIATE)
            return false;
        x86(X_LOAD, RAX, RN);
        x86(X_SUB, RAX, FIELD(stack_limit));
        x86_constant(X_SUB, in(RAX), INSN->imm);
        x86_jump(IF_BELOW, compiler->handler);
        x86(X_ADD, RAX, FIELD(stack_limit));
        return true;
    case OP_LSL ... OP_ROR:
        shift_by_register(compiler, BY_LSL + INSN->op - OP_LSL);
        return true;
    case OP_MOVT:
        x86_set(in(RAX), INSN->imm);
        merge(0xFFFF0000, RN);
        return true;
    case OP_BFI:
        load_shifted(RAX, RN, X_SHL, INSN->amount);
        merge(INSN->imm, RD);
        return true;
    case OP_UBFX:
        load_shifted(RAX, RN, X_SHR, INSN->amount);
        x86_constant(X_AND, in(RAX), INSN->imm);
        return true;
    case OP_SBFX:
        load_shifted(RAX, RN, X_SHL, 32 - INSN->imm - INSN->amount);
        x86_shift(X_SAR, RAX, 32 - INSN->imm);
        return true;
    case OP_CLZ:
        x86_set(in(RCX), 32 ^ 31);
        x86(X_HIGHEST_BIT, RAX, RM);
        x86(X_LOAD_IF | IF_EQUAL, RAX, in(RCX));
        x86_constant(X_XOR, in(RAX), 31);
        return true;
    case OP_REV:
        x86(X_LOAD, RAX, RM);
        x86_swap_bytes(RAX);
        return true;
    case OP_SXTAB:
    case OP_UXTAB:
        extend(compiler, INSN->op == OP_SXTAB ? X_LOAD_S8 : X_LOAD_U8);
        return true;
    case OP_SXTAH:
    case OP_UXTAH:
        extend(compiler, INSN->op == OP_SXTAH ? X_LOAD_S16 : X_LOAD_U16);
        return true;
    case OP_MUL:
    case OP_MLA:
        x86(X_LOAD, RAX, RN);
        x86(X_IMUL, RAX, RM);
        if (INSN->op == OP_MLA)
            x86(X_ADD, RAX, RA);
        return true;
    case OP_MLS:
        x86(X_LOAD, RCX, RN);
        x86(X_IMUL, RCX, RM);
        x86(X_LOAD, RAX, RA);
        x86(X_SUB, RAX, in(RCX));
        return true;
    case OP_SMULL ... OP_UMAAL:
        long_multiply(compiler);
        return true;
    case OP_SMLAXY:
        multiply_halves(RAX, compiler, INSN->imm, INSN->amount);
        accumulate(compiler, RA);
        return true;
    case OP_SMLAD:
        multiply_halves(RAX, compiler, 0, INSN->amount);
        multiply_halves(R11, compiler, 16, 16 - INSN->amount);
        accumulate(compiler, in(R11));
        accumulate(compiler, RA);
        return true;
    case OP_SMLAW:
        load_half(RAX, RM, INSN->amount);
        x86(X_LOAD_S32, RAX, in(RAX));
        x86(X_LOAD_S32, RCX, RN);
        x86(X_IMUL | X_64, RAX, in(RCX));
        x86_shift(X_SAR | X_64, RAX, 16);
        accumulate(compiler, RA);
        return true;
    case OP_PKHBT:
        load_shifted(RAX, RM, X_SHL, INSN->amount);
        merge(0xFFFF0000, RN);
        return true;
    case OP_PKHTB:
        load_shifted(RAX, RM, X_SAR, INSN->amount < 32 ? INSN->amount : 31);
        merge(0xFFFF, RN);
        return true;
    case OP_ADD16:
    case OP_SUB16:
    case OP_ADD8:
    case OP_SUB8:
        if (INSN->form & (SATURATING | HALVING))
            return false;
        parallel(compiler);
        return true;
    case OP_SEL:
        x86(X_LOAD, RAX, RN);
        x86(X_XOR, RAX, RM);
        x86(X_AND, RAX, FIELD(ge_lanes));
        x86(X_XOR, RAX, RM);
        return true;
    case OP_VMOV:
        x86(X_LOAD, RAX, RM);
        if (INSN->imm)
            x86_constant(X_OR, in(RAX), INSN->imm);
        return true;
    case OP_VMOV_PAIR:
        x86(X_LOAD, RAX, RN);
        x86(X_LOAD, RCX, RM);
        set_guest(compiler, INSN->ra, RCX);
        return true;
    default:
        return false;
    }
}

bool compile_compute(Compiler *compiler) {
    if (INSN->op == OP_NOP || INSN->op == OP_IT)
        return true;
    if (!compile_result(compiler))
        return false;
    set_guest(compiler, INSN->rd, RAX);
    if (INSN->sets_flags) {
        x86(X_STORE, RAX, FIELD(negative));
        x86(X_STORE, RAX, FIELD(nonzero));
    }
    return true;
}
