/* Branches, conditions, hints and the special registers. */
#include "alu.h"

INLINE void retire(Cpu *cpu, const Step *step) {
    cpu->cycles += step->cycles;
    cpu->instructions += step->retired;
}

INLINE Step *leave(Cpu *cpu, Step *step) {
    retire(cpu, step);
    return step->link ?: link_block(cpu, step, origin_of(cpu, step)->exit);
}

Step *leave_block(Cpu *cpu, Step *step) { return leave(cpu, step); }

Step *branch_to(Cpu *cpu, Step *step, uint32_t target) {
    Position position = origin_of(cpu, step)->exit;
    position.pc = target;
    retire(cpu, step);
    Step *block = block_at(cpu, position);
    const uint8_t *code = origin_of(cpu, block)->code;
    position.pc |= 1;
    if (code)
        cpu->cache.targets[target / 2 % CACHE_TARGETS] = (Target){position, code};
    return block;
}

static Step *branch_exchange(Cpu *cpu, Step *step, uint32_t target) {
    if (UNLIKELY(target % 2 == 0))
        fault(cpu, step, STOP_ARM_STATE, target);
    return branch_to(cpu, step, target - 1);
}

Step *raise_fault(Cpu *cpu, Step *step) { fault(cpu, step, step->insn.form, IMM); }

Step *align_sp(Cpu *cpu, Step *step) {
    cpu->r[SP] &= ~3u;
    return next(cpu, step);
}

// clang-format off
#define EACH_CONDITION(X) X(0) X(1) X(2) X(3) X(4) X(5) X(6) X(7) X(8) X(9) X(10) X(11) X(12) X(13)
#define DEFINE(condition)                                                                          \
    static Step *leave_if_##condition(Cpu *cpu, Step *step) {                                      \
        return holds(cpu, condition) ? leave(cpu, step) : next(cpu, step);                         \
    }
#define LIST(condition) leave_if_##condition,
EACH_CONDITION(DEFINE)
static Handler *const leave_if[] = {EACH_CONDITION(LIST)};
// clang-format on

Handler *guard_handler(unsigned condition) { return leave_if[condition ^ 1]; }

static Step *cbz(Cpu *cpu, Step *step) { return RN ? next(cpu, step) : leave(cpu, step); }
static Step *cbnz(Cpu *cpu, Step *step) { return RN ? leave(cpu, step) : next(cpu, step); }
static Step *bx(Cpu *cpu, Step *step) { return branch_exchange(cpu, step, RM); }
static Step *add_pc(Cpu *cpu, Step *step) { return branch_to(cpu, step, (RM + IMM) & ~1u); }

static Step *bl(Cpu *cpu, Step *step) {
    cpu->r[LR] = (origin_of(cpu, step)->here.pc + 4) | 1;
    return leave(cpu, step);
}

static Step *blx(Cpu *cpu, Step *step) {
    uint32_t target = RM;
    if (target % 2) /* otherwise it faults, and LR still names the caller */
        cpu->r[LR] = (origin_of(cpu, step)->here.pc + 2) | 1;
    return branch_exchange(cpu, step, target);
}

INSTRUCTION(nop) {}
INSTRUCTION(clrex) { cpu->exclusive = false; }
INSTRUCTION(sev) { cpu->event = true; }

/* There are no exceptions or interrupts, so whatever needs one ends the run. */
static Step *bkpt(Cpu *cpu, Step *step) { halt(cpu, step, STOP_BREAKPOINT, IMM); }
static Step *svc(Cpu *cpu, Step *step) { fault(cpu, step, STOP_SUPERVISOR_CALL, IMM); }
static Step *wfi(Cpu *cpu, Step *step) { halt(cpu, step, STOP_ASLEEP, 0); }

INSTRUCTION(wfe) {
    if (!cpu->event)
        halt(cpu, step, STOP_ASLEEP, 0);
    cpu->event = false;
}

static bool privileged(const Cpu *cpu) { return !(cpu->control & CONTROL_UNPRIVILEGED); }

/* NULL for IPSR and EPSR, which read as zero in thread mode, and for what is out of bounds. */
static uint32_t *special_register(Cpu *cpu, unsigned number) {
    bool on_process_stack = cpu->control & CONTROL_PROCESS_STACK;
    if (!privileged(cpu))
        return NULL;
    switch (number) {
    case MSP:
    case PSP:
        return (number == PSP) == on_process_stack ? &cpu->r[SP] : &cpu->other_sp;
    case PRIMASK:
        return &cpu->primask;
    case BASEPRI:
    case BASEPRI_MAX:
        return &cpu->basepri;
    case FAULTMASK:
        return &cpu->faultmask;
    default:
        return NULL;
    }
}

INSTRUCTION(mrs) {
    const uint32_t *special = special_register(cpu, IMM);
    RD = IMM <= LAST_WITH_APSR ? read_apsr(cpu)
         : IMM == CONTROL      ? cpu->control
         : special             ? *special
                               : 0;
}

static void write_control(Cpu *cpu, uint32_t value) {
    if ((cpu->control ^ value) & CONTROL_PROCESS_STACK) {
        uint32_t sp = cpu->r[SP];
        cpu->r[SP] = cpu->other_sp;
        cpu->other_sp = sp;
    }
    cpu->control = value & 7;
}

INSTRUCTION(msr) {
    uint32_t value = RN, *special = special_register(cpu, IMM);
    uint8_t priority = value;
    if (IMM <= LAST_WITH_APSR) {
        if (step->insn.form & 2)
            write_nzcvq(cpu, value);
        if (step->insn.form & 1)
            write_ge(cpu, value);
    } else if (IMM == CONTROL && privileged(cpu)) {
        write_control(cpu, value);
    } else if (special && IMM == BASEPRI_MAX) {
        if (priority && (priority < *special || !*special))
            *special = priority;
    } else if (special) {
        *special = IMM <= PSP ? value & ~3u : IMM == BASEPRI ? priority : value & 1;
    }
}

INSTRUCTION(cps) {
    if (privileged(cpu) && step->insn.form & 2)
        cpu->primask = IMM;
    if (privileged(cpu) && step->insn.form & 1)
        cpu->faultmask = IMM;
}

Handler *control_handler(const Insn *insn) {
    static Handler *const handlers[OPERATION_COUNT] = {
        [OP_B] = leave_block, [OP_BL] = bl,   [OP_CBZ] = cbz,       [OP_CBNZ] = cbnz,
        [OP_BX] = bx,         [OP_BLX] = blx, [OP_ADD_PC] = add_pc, [OP_IT] = nop,
        [OP_NOP] = nop,       [OP_ISB] = nop, [OP_CLREX] = clrex,   [OP_BKPT] = bkpt,
        [OP_SVC] = svc,       [OP_WFI] = wfi, [OP_WFE] = wfe,       [OP_SEV] = sev,
        [OP_CPS] = cps,       [OP_MRS] = mrs, [OP_MSR] = msr,
    };
    return insn->op == OP_B_COND ? leave_if[insn->form] : handlers[insn->op];
}
