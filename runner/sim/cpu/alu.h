/* The shifter, the adder and the conditions. */
#pragma once

#include "execute.h"

typedef struct {
    uint32_t value;
    bool carry;
} Shifted;

/* The ARM's Shift_C, for 1 <= amount <= 32 (any amount for a rotation). */
INLINE Shifted shift(uint32_t value, Operand type, unsigned amount) {
    switch (type) {
    case BY_LSL:
        return (Shifted){(uint64_t)value << amount, value >> (32 - amount) & 1};
    case BY_LSR:
        return (Shifted){(uint64_t)value >> amount, value >> (amount - 1) & 1};
    case BY_ASR:
        return (Shifted){(int64_t)(int32_t)value >> amount, value >> (amount - 1) & 1};
    default:
        return (Shifted){rotate_right(value, amount), rotate_right(value, amount) >> 31};
    }
}

/* The same for the amount in a register's low byte. */
INLINE Shifted shift_by(uint32_t value, Operand type, uint8_t amount, bool carry) {
    if (amount > 32 && type != BY_ROR)
        return type == BY_ASR ? shift(value, type, 32) : (Shifted){0, false};
    return amount ? shift(value, type, amount) : (Shifted){value, carry};
}

INLINE Shifted operand_of(Operand form, uint32_t rm, uint32_t imm, unsigned amount, bool carry) {
    switch (form) {
    case IMMEDIATE:
        return (Shifted){imm, amount ? imm >> 31 : carry};
    case PLAIN:
        return (Shifted){rm, carry};
    case BY_RRX:
        return (Shifted){(uint32_t)carry << 31 | rm >> 1, rm & 1};
    default:
        return shift(rm, form, amount);
    }
}

INLINE Shifted second_operand(Cpu *cpu, Step *step, Operand form) {
    return operand_of(form, RM, IMM, AMOUNT, cpu->carry);
}

INLINE uint32_t logical(Cpu *cpu, uint32_t result, bool carry, bool sets_flags) {
    if (sets_flags) {
        cpu->negative = cpu->nonzero = result;
        cpu->carry = carry;
    }
    return result;
}

/* The ARM's AddWithCarry. */
INLINE uint32_t sum(Cpu *cpu, uint32_t a, uint32_t b, bool carry, bool sets_flags) {
    uint64_t wide = (uint64_t)a + b + carry;
    uint32_t result = wide;
    if (sets_flags)
        cpu->overflow = ((a ^ result) & (b ^ result)) >> 31;
    return logical(cpu, result, wide >> 32, sets_flags);
}

INLINE uint32_t compute(Cpu *cpu, Operation op, uint32_t a, Shifted operand, bool sets_flags) {
    uint32_t b = operand.value;
    // clang-format off
    switch (op) {
    case OP_AND: return logical(cpu, a & b, operand.carry, sets_flags);
    case OP_BIC: return logical(cpu, a & ~b, operand.carry, sets_flags);
    case OP_ORR: return logical(cpu, a | b, operand.carry, sets_flags);
    case OP_ORN: return logical(cpu, a | ~b, operand.carry, sets_flags);
    case OP_EOR: return logical(cpu, a ^ b, operand.carry, sets_flags);
    case OP_ADD: return sum(cpu, a, b, false, sets_flags);
    case OP_ADC: return sum(cpu, a, b, cpu->carry, sets_flags);
    case OP_SUB: return sum(cpu, a, ~b, true, sets_flags);
    case OP_SBC: return sum(cpu, a, ~b, cpu->carry, sets_flags);
    default:     return sum(cpu, ~a, b, true, sets_flags);
    }
    // clang-format on
}

/* The ARM's ConditionPassed. Each odd condition is the opposite of the one before it. */
INLINE bool holds(const Cpu *cpu, unsigned condition) {
    bool n = cpu->negative >> 31, z = !cpu->nonzero, c = cpu->carry, v = cpu->overflow;
    bool even[] = {z, c, n, v, c & !z, n == v, (n == v) & !z};
    return even[condition / 2] != condition % 2;
}
