/* Taint through logic, addition, shifts and extension, bit by bit. */
#include "alu.h"
#include "taint.h"

typedef struct {
    uint32_t value, secret;
} Word;

INLINE Word inverse(Word word) { return (Word){~word.value, word.secret}; }

INLINE uint32_t secret_of_and(Word a, Word b) {
    return (a.secret & (b.secret | b.value)) | (b.secret & a.value);
}

/* Bit 32 is the carry's. Each carry grows with the operands, so it is public if it is the same for
 * the least and the greatest that they can be. */
INLINE uint64_t secret_of_sum(Word a, Word b, Word carry) {
    uint64_t most =
        (uint64_t)(a.value | a.secret) + (b.value | b.secret) + (carry.value | carry.secret);
    uint64_t least = most - a.secret - b.secret - carry.secret;
    return (least ^ most) | a.secret | b.secret;
}

INLINE bool carry_is_secret(const Cpu *cpu) { return cpu->secret.apsr & FLAG_C; }

INLINE uint32_t secret_flags(Word result, bool carry) {
    return (result.secret & FLAG_N) | zero_is_secret(result.value, result.secret) * FLAG_Z |
           carry * FLAG_C;
}

INLINE uint32_t taint_logical(Cpu *cpu, Word result, bool carry, bool sets_flags) {
    if (sets_flags)
        set_bits(&cpu->secret.apsr, FLAGS_NZC, secret_flags(result, carry));
    return result.secret;
}

/* Overflow depends on the same three bits as the sign does. */
INLINE uint32_t taint_sum(Cpu *cpu, Word a, Word b, Word carry, bool sets_flags) {
    if (sets_flags)
        cpu->secret.apsr &= ~FLAGS_NZCV;
    if (!(a.secret | b.secret | carry.secret))
        return 0;
    uint64_t secret = secret_of_sum(a, b, carry);
    Word result = {a.value + b.value + carry.value, secret};
    if (sets_flags)
        cpu->secret.apsr |= secret_flags(result, secret >> 32) | (result.secret >> 31) * FLAG_V;
    return secret;
}

INLINE uint32_t taint_operation(Cpu *cpu, Step *step, Operation op, Operand form, bool flags) {
    Shifted secret = operand_of(form, SECRET_RM, 0, AMOUNT, carry_is_secret(cpu));
    Word a = {RN, SECRET_RN}, b = {second_operand(cpu, step, form).value, secret.value};
    Word zero = {0, 0}, one = {1, 0}, carry = {cpu->carry, carry_is_secret(cpu)}, result;
    // clang-format off
    switch (op) {
    case OP_AND: result = (Word){a.value & b.value, secret_of_and(a, b)}; break;
    case OP_BIC: result = (Word){a.value & ~b.value, secret_of_and(a, inverse(b))}; break;
    case OP_ORR: result = (Word){a.value | b.value, secret_of_and(inverse(a), inverse(b))}; break;
    case OP_ORN: result = (Word){a.value | ~b.value, secret_of_and(inverse(a), b)}; break;
    case OP_EOR: result = (Word){a.value ^ b.value, a.secret | b.secret}; break;
    case OP_ADD: return taint_sum(cpu, a, b, zero, flags);
    case OP_ADC: return taint_sum(cpu, a, b, carry, flags);
    case OP_SBC: return taint_sum(cpu, a, inverse(b), carry, flags);
    case OP_RSB: return taint_sum(cpu, inverse(a), b, one, flags);
    default:     return taint_sum(cpu, a, inverse(b), one, flags);
    }
    // clang-format on
    return taint_logical(cpu, result, secret.carry, flags);
}

INSTRUCTION(data_processing) {
    SECRET_RD = taint_operation(cpu, step, step->insn.op, step->insn.form, step->insn.sets_flags);
}

/* Only what is run most is fused, since each handler adds to the time that the build takes. */
// clang-format off
#define UNSHIFTED(X, op) X(op, PLAIN, 0) X(op, PLAIN, 1) X(op, IMMEDIATE, 0) X(op, IMMEDIATE, 1)
#define SHIFTED(X, op, flags) X(op, BY_LSL, flags) X(op, BY_LSR, flags) X(op, BY_ASR, flags)
#define EACH_FUSED(X)                                                                              \
    UNSHIFTED(X, AND) UNSHIFTED(X, ORR) UNSHIFTED(X, EOR) UNSHIFTED(X, ADD) UNSHIFTED(X, SUB)      \
    SHIFTED(X, AND, 0) SHIFTED(X, ORR, 0) SHIFTED(X, EOR, 0) SHIFTED(X, ADD, 0)                    \
    SHIFTED(X, SUB, 0) SHIFTED(X, ORR, 1)                                                          \
    X(ORR, BY_ROR, 0) X(EOR, BY_ROR, 0) X(BIC, BY_ROR, 0) X(BIC, PLAIN, 0) X(BIC, IMMEDIATE, 0)    \
    X(ADC, PLAIN, 0) X(ADC, PLAIN, 1) X(SBC, PLAIN, 0) X(RSB, IMMEDIATE, 0)
#define DEFINE(op, form, flags)                                                                    \
    INSTRUCTION(op##_##form##_##flags) {                                                           \
        uint32_t *rd = &RD, secret = taint_operation(cpu, step, OP_##op, form, flags);             \
        *rd = compute(cpu, OP_##op, RN, second_operand(cpu, step, form), flags);                   \
        rd[SHADOW] = secret;                                                                       \
    }
#define LIST(op, form, flags) [OP_##op][form][flags] = op##_##form##_##flags,
EACH_FUSED(DEFINE)
static Handler *const fused[OP_RSB + 1][OPERAND_COUNT][2] = {EACH_FUSED(LIST)};
// clang-format on

INSTRUCTION(shift_by_register) {
    Operand type = BY_LSL + (step->insn.op - OP_LSL);
    Shifted secret = SECRET_RM & 0xFF ? (Shifted){ALL_BITS, true}
                                      : shift_by(SECRET_RN, type, RM, carry_is_secret(cpu));
    Word result = {step->insn.sets_flags ? shift_by(RN, type, RM, false).value : 0, secret.value};
    SECRET_RD = taint_logical(cpu, result, secret.carry, step->insn.sets_flags);
}

INLINE uint32_t extended(Operation op, uint32_t word) {
    return op == OP_UXTAB   ? (uint8_t)word
           : op == OP_UXTAH ? (uint16_t)word
                            : (uint32_t)sign_extend(word, op == OP_SXTAB ? 8 : 16);
}

INSTRUCTION(extend_and_add) {
    Operation op = step->insn.op;
    Word addend = {extended(op, rotate_right(RM, AMOUNT)),
                   extended(op, rotate_right(SECRET_RM, AMOUNT))};
    SECRET_RD = secret_of_sum((Word){RN, SECRET_RN}, addend, (Word){0, 0});
}

/* Whether it does with a register and itself just what it would do with two zeros. */
static bool cancels(const Insn *insn) {
    Operation op = insn->op;
    return insn->form == PLAIN && insn->rn == insn->rm && op != OP_AND && op != OP_ORR &&
           op != OP_ADD && op != OP_ADC;
}

Rule alu_rule(const Insn *insn) {
    Insn copy = *insn;
    switch (insn->op) {
    case OP_AND ... OP_SUB_SP:
        if (cancels(insn))
            copy.rn = copy.rm = ZERO;
        return (Rule){data_processing, copy};
    case OP_LSL ... OP_ROR:
        return (Rule){shift_by_register, copy};
    case OP_SXTAB:
    case OP_SXTAH:
    case OP_UXTAB:
    case OP_UXTAH:
        return (Rule){extend_and_add, copy};
    default:
        return (Rule){0};
    }
}

Handler *fused_alu_handler(const Insn *insn) {
    bool may_fuse = insn->op <= OP_RSB && !cancels(insn);
    return may_fuse ? fused[insn->op][insn->form][insn->sets_flags] : NULL;
}
