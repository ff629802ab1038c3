/* Saturation and the DSP extension. */
#include "execute.h"

INLINE int32_t low(uint32_t value) { return (int16_t)value; }
INLINE int32_t high(uint32_t value) { return (int32_t)value >> 16; }
INLINE uint32_t halves(uint32_t bottom, uint32_t top) { return (bottom & 0xFFFF) | top << 16; }

INLINE int64_t clamp(int64_t value, unsigned width, bool is_unsigned) {
    int64_t most = ((int64_t)1 << (is_unsigned ? width : width - 1)) - 1;
    int64_t least = is_unsigned ? 0 : -most - 1;
    return value < least ? least : value > most ? most : value;
}

INLINE int32_t saturate(Cpu *cpu, int64_t value, unsigned width, bool is_unsigned) {
    int64_t result = clamp(value, width, is_unsigned);
    cpu->saturated |= result != value;
    return result;
}

INLINE int32_t saturate_word(Cpu *cpu, int64_t value) { return saturate(cpu, value, 32, false); }

INLINE int32_t shifted_rn(Cpu *cpu, Step *step) {
    return step->insn.form == BY_ASR ? (int32_t)RN >> AMOUNT : (int32_t)(RN << AMOUNT);
}

INLINE uint32_t saturate_halves(Cpu *cpu, uint32_t value, unsigned width, bool is_unsigned) {
    uint32_t bottom = saturate(cpu, low(value), width, is_unsigned);
    return halves(bottom, saturate(cpu, high(value), width, is_unsigned));
}

INSTRUCTION(ssat) { RD = saturate(cpu, shifted_rn(cpu, step), IMM, false); }
INSTRUCTION(usat) { RD = saturate(cpu, shifted_rn(cpu, step), IMM, true); }
INSTRUCTION(ssat16) { RD = saturate_halves(cpu, RN, IMM, false); }
INSTRUCTION(usat16) { RD = saturate_halves(cpu, RN, IMM, true); }

INLINE int64_t wide(uint32_t value) { return (int32_t)value; }

INSTRUCTION(qadd) { RD = saturate_word(cpu, wide(RM) + wide(RN)); }
INSTRUCTION(qsub) { RD = saturate_word(cpu, wide(RM) - wide(RN)); }
INSTRUCTION(qdadd) { RD = saturate_word(cpu, wide(RM) + saturate_word(cpu, 2 * wide(RN))); }
INSTRUCTION(qdsub) { RD = saturate_word(cpu, wide(RM) - saturate_word(cpu, 2 * wide(RN))); }

INSTRUCTION(pkhbt) { RD = halves(RN, RM << AMOUNT >> 16); }
INSTRUCTION(pkhtb) { RD = halves(wide(RM) >> AMOUNT, RN >> 16); }
INSTRUCTION(sel) { RD = (RN & cpu->ge_lanes) | (RM & ~cpu->ge_lanes); }

INSTRUCTION(sxtab16) {
    uint32_t bytes = rotate_right(RM, AMOUNT);
    RD = halves(RN + (int8_t)bytes, (RN >> 16) + (int8_t)(bytes >> 16));
}

INSTRUCTION(uxtab16) {
    uint32_t bytes = rotate_right(RM, AMOUNT);
    RD = halves(RN + (uint8_t)bytes, (RN >> 16) + (uint8_t)(bytes >> 16));
}

INSTRUCTION(usada8) {
    uint32_t total = RA;
    for (unsigned at = 0; at < 32; at += 8)
        total += __builtin_abs((uint8_t)(RN >> at) - (uint8_t)(RM >> at));
    RD = total;
}

/* These multiplications wrap, but record in Q that they did. */
INLINE void accumulate(Cpu *cpu, Step *step, int64_t product) {
    int64_t total = product + wide(RA);
    cpu->saturated |= total != (int32_t)total;
    RD = total;
}

INLINE int64_t low_product(Cpu *cpu, Step *step) {
    return low(rotate_right(RN, IMM)) * low(rotate_right(RM, AMOUNT));
}

INLINE int64_t dual_product(Cpu *cpu, Step *step, int sign) {
    uint32_t other = rotate_right(RM, AMOUNT);
    return (int64_t)low(RN) * low(other) + (int64_t)sign * high(RN) * high(other);
}

INSTRUCTION(smlaxy) { accumulate(cpu, step, low_product(cpu, step)); }
INSTRUCTION(smlaw) { accumulate(cpu, step, wide(RN) * low(rotate_right(RM, AMOUNT)) >> 16); }
INSTRUCTION(smlad) { accumulate(cpu, step, dual_product(cpu, step, 1)); }
INSTRUCTION(smlsd) { accumulate(cpu, step, dual_product(cpu, step, -1)); }
INSTRUCTION(smlalxy) { set_pair(cpu, step, pair(cpu, step) + low_product(cpu, step)); }
INSTRUCTION(smlald) { set_pair(cpu, step, pair(cpu, step) + dual_product(cpu, step, 1)); }
INSTRUCTION(smlsld) { set_pair(cpu, step, pair(cpu, step) + dual_product(cpu, step, -1)); }
INSTRUCTION(smmla) { RD = (((uint64_t)RA << 32) + wide(RN) * wide(RM) + IMM) >> 32; }
INSTRUCTION(smmls) { RD = (((uint64_t)RA << 32) - wide(RN) * wide(RM) + IMM) >> 32; }

INLINE int32_t lane(uint32_t word, unsigned at, unsigned width, bool is_unsigned) {
    return is_unsigned ? (int32_t)(word >> at & ((1u << width) - 1))
                       : sign_extend(word >> at, width);
}

/* Adds or subtracts lane by lane. `subtracting` has the bits of the lanes that subtract. */
INLINE uint32_t parallel(Cpu *cpu, uint32_t a, uint32_t b, unsigned width, uint32_t subtracting,
                         Lanes lanes) {
    bool is_unsigned = lanes & UNSIGNED_LANES;
    uint32_t mask = (1u << width) - 1, result = 0, ge_lanes = 0;
#pragma GCC unroll 4
    for (unsigned at = 0; at < 32; at += width) {
        bool subtracts = subtracting >> at & 1;
        int32_t x = lane(a, at, width, is_unsigned), y = lane(b, at, width, is_unsigned);
        int32_t value = subtracts ? x - y : x + y;
        bool ge = is_unsigned && !subtracts ? value > (int32_t)mask : value >= 0;
        ge_lanes |= ge * mask << at;
        if (lanes & SATURATING)
            value = clamp(value, width, is_unsigned);
        if (lanes & HALVING)
            value >>= 1;
        result |= (value & mask) << at;
    }
    if (!(lanes & (SATURATING | HALVING)))
        cpu->ge_lanes = ge_lanes;
    return result;
}

// clang-format off
#define EACH_PREFIX(X, ...)                                                                        \
    X(S, WRAPPING, __VA_ARGS__)   X(U, UNSIGNED_LANES | WRAPPING, __VA_ARGS__)                     \
    X(Q, SATURATING, __VA_ARGS__) X(UQ, UNSIGNED_LANES | SATURATING, __VA_ARGS__)                  \
    X(SH, HALVING, __VA_ARGS__)   X(UH, UNSIGNED_LANES | HALVING, __VA_ARGS__)
#define EACH_PARALLEL(X)                                                                           \
    EACH_PREFIX(X, ADD8, 8, 0, 0)           EACH_PREFIX(X, SUB8, 8, 0, 0xFFFFFFFF)                 \
    EACH_PREFIX(X, ADD16, 16, 0, 0)         EACH_PREFIX(X, SUB16, 16, 0, 0xFFFFFFFF)               \
    EACH_PREFIX(X, ASX, 16, 16, 0x0000FFFF) EACH_PREFIX(X, SAX, 16, 16, 0xFFFF0000)
#define DEFINE(prefix, lanes, op, width, rotation, subtracting)                                    \
    INSTRUCTION(prefix##op) {                                                                      \
        RD = parallel(cpu, RN, rotate_right(RM, rotation), width, subtracting, lanes);             \
    }
#define LIST(prefix, lanes, op, ...) [OP_##op - OP_ADD16][lanes] = prefix##op,
EACH_PARALLEL(DEFINE)
static Handler *const parallel_handlers[][8] = {EACH_PARALLEL(LIST)};
// clang-format on

Handler *dsp_handler(const Insn *insn) {
    static Handler *const handlers[OPERATION_COUNT] = {
        [OP_SSAT] = ssat,       [OP_USAT] = usat,       [OP_SSAT16] = ssat16,
        [OP_USAT16] = usat16,   [OP_QADD] = qadd,       [OP_QSUB] = qsub,
        [OP_QDADD] = qdadd,     [OP_QDSUB] = qdsub,     [OP_PKHBT] = pkhbt,
        [OP_PKHTB] = pkhtb,     [OP_SEL] = sel,         [OP_USADA8] = usada8,
        [OP_SXTAB16] = sxtab16, [OP_UXTAB16] = uxtab16, [OP_SMLAXY] = smlaxy,
        [OP_SMLAW] = smlaw,     [OP_SMLAD] = smlad,     [OP_SMLSD] = smlsd,
        [OP_SMLALXY] = smlalxy, [OP_SMLALD] = smlald,   [OP_SMLSLD] = smlsld,
        [OP_SMMLA] = smmla,     [OP_SMMLS] = smmls,
    };
    if (insn->op >= OP_ADD16 && insn->op <= OP_SUB8)
        return parallel_handlers[insn->op - OP_ADD16][insn->form];
    return handlers[insn->op];
}
