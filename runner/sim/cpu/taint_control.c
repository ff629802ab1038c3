/* Taint at branches and conditions, and the choice of an instruction's rule. */
#include "alu.h"
#include "taint.h"

static bool is_secret_condition(const Cpu *cpu, unsigned condition) {
    static const uint32_t flags_read[] = {
        FLAG_Z, FLAG_C, FLAG_N, FLAG_V, FLAG_C | FLAG_Z, FLAG_N | FLAG_V, FLAGS_NZ | FLAG_V};
    return cpu->secret.apsr & flags_read[condition / 2];
}

INSTRUCTION(conditional_branch) {
    if (UNLIKELY(is_secret_condition(cpu, step->insn.form)))
        report(cpu, step, LEAK_BRANCH);
}

INSTRUCTION(branch_on_zero) {
    if (zero_is_secret(RN, SECRET_RN))
        report(cpu, step, LEAK_BRANCH);
}

INSTRUCTION(jump) {
    if (SECRET_RM)
        report(cpu, step, LEAK_BRANCH);
    note_indirect_branch(cpu, RM + IMM);
}

/* BL's rm is ZERO. */
INSTRUCTION(call) {
    if (SECRET_RM)
        report(cpu, step, LEAK_BRANCH);
    SECRET(LR) = 0;
    note_call(cpu, step);
}

/* Whether all that it does is to write registers and flags. */
static bool only_computes(const Insn *insn) {
    switch (insn->op) {
    case OP_MSR:
        return insn->imm <= LAST_WITH_APSR;
    case OP_VMSR:
    case OP_VMRS_FLAGS:
    case OP_VCMP:
    case OP_VCMPE:
        return true;
    default:
        return kind_of(insn) <= FLOAT;
    }
}

/* A skipped instruction takes one cycle, so a longer one shows its condition. */
static void report_if_slow(Cpu *cpu, const Step *step) {
    switch (step->insn.op) {
    case OP_SDIV:
    case OP_UDIV:
    case OP_VDIV:
    case OP_VSQRT:
        report(cpu, step, LEAK_DIVISION);
        break;
    case OP_VMLA:
    case OP_VFMA:
    case OP_VMOV_PAIR:
        report(cpu, step, LEAK_BRANCH);
    }
}

/* Under a secret condition the outputs are secret whether or not the instruction runs, so it runs
 * without its rule. */
Step *taint_guard(Cpu *cpu, Step *step) {
    const Insn *insn = &step->insn;
    unsigned condition = origin_of(cpu, step)->here.it_state >> 4;
    if (!is_secret_condition(cpu, condition) || insn->op == OP_NOP)
        return next(cpu, step);

    bool can_run = !insn->needs_fpu || fpu_enabled(&cpu->devices);
    if (can_run && only_computes(insn)) {
        report_if_slow(cpu, step);
        taint_outputs(cpu, step);
    } else if (can_run && is_load_or_store(insn) && !is_branch(insn)) {
        taint_secret_access(cpu, step);
    } else {
        report(cpu, step, LEAK_BRANCH);
        return next(cpu, step);
    }
    Step *rule = step + 2;
    return next(cpu, holds(cpu, condition) ? rule : step);
}

Rule taint_rule(const Insn *insn) {
    static Handler *const branches[OPERATION_COUNT] = {
        [OP_B_COND] = conditional_branch,
        [OP_CBZ] = branch_on_zero,
        [OP_CBNZ] = branch_on_zero,
        [OP_BX] = jump,
        [OP_ADD_PC] = jump,
        [OP_BL] = call,
        [OP_BLX] = call,
    };
    Handler *run = branches[insn->op] ?: access_rule(insn);
    Rule rule = run ? (Rule){run, *insn} : alu_rule(insn);
    return rule.run ? rule : compute_rule(insn);
}

Handler *fused_handler(const Insn *insn) {
    return fused_alu_handler(insn) ?: fused_access_handler(insn);
}
