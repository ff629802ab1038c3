/* Taint through bit fields, multiplication, the DSP extension and the FPU. */
#include "softfloat.h"
#include "taint.h"

#define FPSCR_MODES      0x07C00000u
#define FPSCR_EXCEPTIONS 0x0000009Fu

INLINE uint32_t secret_operands(Cpu *cpu, Step *step) { return SECRET_RN | SECRET_RM | SECRET_RA; }

/* The half that a rotation brings down. */
INLINE uint32_t half(uint32_t word, unsigned rotation) { return word >> rotation & 0xFFFF; }

INLINE void taint_saturating(Cpu *cpu, Step *step, bool secret) {
    SECRET_RD = all_if(secret);
    cpu->secret.apsr |= secret * FLAG_Q;
}

/* `secret` belongs to what is added to the pair. */
INLINE void taint_accumulation(Cpu *cpu, Step *step, uint32_t secret) {
    uint32_t low = all_if(secret | SECRET_RD), high = all_if(low | SECRET_RA);
    SECRET_RD = low;
    SECRET_RA = high;
}

INSTRUCTION(whole_word) { SECRET_RD = all_if(secret_operands(cpu, step)); }
INSTRUCTION(saturating) { taint_saturating(cpu, step, secret_operands(cpu, step)); }
INSTRUCTION(clz) { SECRET_RD = all_if(SECRET_RM) & 63; }
INSTRUCTION(long_product) { SECRET_RD = SECRET_RA = all_if(SECRET_RN | SECRET_RM); }
INSTRUCTION(long_accumulation) { taint_accumulation(cpu, step, SECRET_RN | SECRET_RM); }
INSTRUCTION(umaal) { taint_accumulation(cpu, step, secret_operands(cpu, step)); }

INSTRUCTION(product) {
    uint32_t secret = SECRET_RD = upwards(secret_operands(cpu, step));
    if (step->insn.sets_flags)
        set_bits(&cpu->secret.apsr, FLAGS_NZ, all_if(secret));
}

INSTRUCTION(smlaxy) {
    taint_saturating(cpu, step, half(SECRET_RN, IMM) | half(SECRET_RM, AMOUNT) | SECRET_RA);
}
INSTRUCTION(smlaw) { taint_saturating(cpu, step, SECRET_RN | half(SECRET_RM, AMOUNT) | SECRET_RA); }
INSTRUCTION(smlalxy) {
    taint_accumulation(cpu, step, half(SECRET_RN, IMM) | half(SECRET_RM, AMOUNT));
}

INSTRUCTION(division) {
    if ((SECRET_RD = all_if(SECRET_RN | SECRET_RM)))
        report(cpu, step, LEAK_DIVISION);
}

/* Each lane that has a secret bit, filled. */
INLINE uint32_t whole_lanes(uint32_t secret, unsigned width) {
    uint32_t tops = width == 8 ? 0x80808080 : 0x80008000;
    uint32_t any = (((secret & ~tops) + ~tops) | secret) & tops;
    return (any >> (width - 1)) * ((1u << width) - 1);
}

/* Between the GE flags' place in the APSR and a byte for each. No two partial products meet. */
INLINE uint32_t ge_of_bytes(uint32_t bytes) {
    return (bytes & 0x01010101) * 0x01020408 >> 24 << 16;
}
INLINE uint32_t bytes_of_ge(uint32_t apsr) {
    return ((apsr >> 16 & 15) * 0x00204081 & 0x01010101) * 0xFF;
}

static bool sets_ge(const Insn *insn) {
    return insn->op >= OP_ADD16 && insn->op <= OP_SUB8 && !(insn->form & (SATURATING | HALVING));
}

INSTRUCTION(parallel) {
    Operation op = step->insn.op;
    uint32_t both = SECRET_RN | rotate_right(SECRET_RM, op == OP_ASX || op == OP_SAX ? 16 : 0);
    uint32_t secret = SECRET_RD = op >= OP_ADD8 ? whole_lanes(both, 8) : whole_lanes(both, 16);
    if (sets_ge(&step->insn))
        set_bits(&cpu->secret.apsr, FLAGS_GE, ge_of_bytes(secret));
}

INSTRUCTION(sel) {
    SECRET_RD =
        (SECRET_RN & cpu->ge_lanes) | (SECRET_RM & ~cpu->ge_lanes) | bytes_of_ge(cpu->secret.apsr);
}

INSTRUCTION(saturate_halves) {
    if ((SECRET_RD = whole_lanes(SECRET_RN, 16)))
        cpu->secret.apsr |= FLAG_Q;
}

INSTRUCTION(extend_halves) {
    uint32_t bytes = rotate_right(SECRET_RM, AMOUNT) & 0x00FF00FF;
    bool just_moves = step->insn.op == OP_UXTAB16 && step->insn.rn == ZERO;
    SECRET_RD = just_moves ? bytes : whole_lanes(SECRET_RN | bytes, 16);
}

/* VDIV and VSQRT are among these: they take 14 cycles whatever their operands (Arm DDI 0439D, table
 * 7-1). A comparison's rd is DISCARD. */
INSTRUCTION(floating) {
    SECRET_RD = all_if(secret_operands(cpu, step) | (cpu->secret.fpscr & FPSCR_MODES));
    cpu->secret.fpscr |= SECRET_RD & FPSCR_EXCEPTIONS;
    if (step->insn.rd == DISCARD)
        set_bits(&cpu->secret.fpscr, FLAGS_NZCV, SECRET_RD);
}

INSTRUCTION(vmrs) { SECRET_RD = cpu->secret.fpscr; }
INSTRUCTION(vmrs_flags) { set_bits(&cpu->secret.apsr, FLAGS_NZCV, cpu->secret.fpscr); }
INSTRUCTION(vmsr) { cpu->secret.fpscr = SECRET_RM & FPSCR_BITS; }

static uint32_t flags_of_msr(const Insn *insn) {
    return (insn->form & 2 ? FLAGS_NZCV | FLAG_Q : 0) | (insn->form & 1 ? FLAGS_GE : 0);
}

INSTRUCTION(mrs) {
    uint32_t sp = IMM == MSP || IMM == PSP ? SECRET(SP) : 0;
    SECRET_RD = IMM <= LAST_WITH_APSR ? cpu->secret.apsr : cpu->secret.system | sp;
}

INSTRUCTION(msr) {
    bool moves_sp = IMM == MSP || IMM == PSP || IMM == CONTROL;
    if (IMM <= LAST_WITH_APSR) {
        set_bits(&cpu->secret.apsr, flags_of_msr(&step->insn), SECRET_RN);
        return;
    }
    cpu->secret.system |= all_if(SECRET_RN || (moves_sp && SECRET(SP)));
    if (moves_sp)
        SECRET(SP) |= cpu->secret.system;
}

// clang-format off
static Handler *const rules[OPERATION_COUNT] = {
    [OP_MUL ... OP_MLS] = product,              [OP_SDIV ... OP_UDIV] = division,
    [OP_SMULL ... OP_UMULL] = long_product,     [OP_SMLAL ... OP_UMLAL] = long_accumulation,
    [OP_UMAAL] = umaal,                         [OP_SMLALD ... OP_SMLSLD] = long_accumulation,
    [OP_SMLAXY] = smlaxy, [OP_SMLAW] = smlaw,   [OP_SMLALXY] = smlalxy,
    [OP_SMLAD ... OP_SMLSD] = saturating,       [OP_SMMLA ... OP_SMMLS] = whole_word,
    [OP_SSAT ... OP_USAT] = saturating,         [OP_SSAT16 ... OP_USAT16] = saturate_halves,
    [OP_QADD ... OP_QDSUB] = saturating,        [OP_ADD16 ... OP_SUB8] = parallel,
    [OP_SXTAB16] = extend_halves,               [OP_UXTAB16] = extend_halves,
    [OP_CLZ] = clz, [OP_SEL] = sel,             [OP_USADA8] = whole_word,
    [OP_MRS] = mrs, [OP_MSR] = msr,             [OP_VCMP ... OP_VCVT_FROM_HALF] = floating,
    [OP_VMRS] = vmrs, [OP_VMSR] = vmsr,         [OP_VMRS_FLAGS] = vmrs_flags,
};
// clang-format on

/* An instruction that only moves bits is its own rule: it runs on the shadows too. */
static Rule on_shadows(Insn insn) {
    insn.rd += SHADOW;
    insn.rn += SHADOW;
    insn.rm += SHADOW;
    insn.ra += SHADOW;
    return (Rule){handler_for(&insn), insn};
}

Rule compute_rule(const Insn *insn) {
    Insn copy = *insn;
    switch (insn->op) {
    case OP_VNEG:
        copy.op = OP_VMOV;
        return on_shadows(copy);
    case OP_MOVT:
    case OP_VMOV:
        copy.imm = 0;
        return on_shadows(copy);
    case OP_BFI ... OP_SBFX:
    case OP_RBIT ... OP_REVSH:
    case OP_PKHBT ... OP_PKHTB:
    case OP_VMOV_PAIR:
    case OP_VABS:
        return on_shadows(copy);
    case OP_SUB8:
    case OP_SUB16:
        if (insn->rn == insn->rm)
            copy.rn = copy.rm = ZERO;
        return (Rule){parallel, copy};
    default:
        return (Rule){rules[insn->op], copy};
    }
}

static uint32_t flags_written(const Insn *insn) {
    switch (insn->op) {
    case OP_AND ... OP_EOR: {
        bool keeps_carry = insn->form == PLAIN || (insn->form == IMMEDIATE && !insn->amount);
        return insn->sets_flags * (keeps_carry ? FLAGS_NZ : FLAGS_NZC);
    }
    case OP_ADD ... OP_RSB:
        return insn->sets_flags * FLAGS_NZCV;
    case OP_LSL ... OP_ROR:
        return insn->sets_flags * FLAGS_NZC;
    case OP_MUL:
        return insn->sets_flags * FLAGS_NZ;
    case OP_SMLAXY ... OP_SMLSD:
    case OP_SSAT ... OP_QDSUB:
        return FLAG_Q;
    case OP_MSR:
        return flags_of_msr(insn);
    case OP_VMRS_FLAGS:
        return FLAGS_NZCV;
    default:
        return sets_ge(insn) * FLAGS_GE;
    }
}

void taint_outputs(Cpu *cpu, const Step *step) {
    const Insn *insn = &step->insn;
    SECRET_RD = ALL_BITS;
    if (kind_of(insn) == COMPUTE_PAIR)
        SECRET_RA = ALL_BITS;
    cpu->secret.apsr |= flags_written(insn);
    if (insn->op == OP_VMSR)
        cpu->secret.fpscr = FPSCR_BITS;
    else if (rules[insn->op] == floating)
        cpu->secret.fpscr |= FPSCR_EXCEPTIONS | (insn->rd == DISCARD ? FLAGS_NZCV : 0);
}
