/* The timing rules that need no data. timing.h names the sources. */
#include "timing.h"

typedef enum {
    AFTER_OTHER,
    AFTER_ALU,
    AFTER_FLOAT,
    AFTER_LOAD,
    AFTER_OFFSET_STORE, /* a single store with a constant offset */
} Previous;

enum { STRADDLING_RUN = 3 };

static bool awaits(const Pipeline *pipeline, unsigned reg) {
    return pipeline->previous != AFTER_OTHER &&
           (pipeline->results[0] == reg || pipeline->results[1] == reg);
}

static bool awaits_address(const Pipeline *pipeline, const Insn *insn) {
    return awaits(pipeline, insn->rn) || awaits(pipeline, insn->rm);
}

typedef struct {
    Cause cause;
    int cycles;
} Charge;

/* What an instruction on its own takes beyond one cycle [TRM]. */
static Charge own_charge(const Insn *insn) {
    switch (insn->op) {
    case OP_SDIV:
    case OP_UDIV:
        return (Charge){FOR_DIVISION, -1}; /* division_cycles has all of them */
    case OP_VDIV:
    case OP_VSQRT:
        return (Charge){FOR_DIVISION, 13}; /* on silicon, integer instructions can run meanwhile */
    case OP_VMOV_PAIR:
        return (Charge){FOR_FLOAT, 1};
    case OP_VMLA:
    case OP_VFMA:
        return (Charge){FOR_FLOAT, 2};
    case OP_STREX:
        return (Charge){FOR_STORE, 1};
    case OP_ISB: /* refills the pipeline, as a branch to a register does */
        return (Charge){FOR_BRANCH, 2};
    }
    switch (kind_of(insn)) {
    case LOAD:
        return (Charge){FOR_LOAD, 1};
    case STORE: /* with a constant offset, the write buffer hides the second cycle */
        return (Charge){FOR_STORE, insn->form == REGISTER_OFFSET};
    case LOAD_MANY:
    case STORE_MANY:
        return (Charge){FOR_MULTIPLE, insn->amount};
    default:
        return (Charge){0};
    }
}

/* Refilling after a taken branch takes 1 to 3 cycles, fewer when the target is known early; a table
 * branch has to load its entry first [TRM]. */
static unsigned refill_cycles(const Insn *insn) {
    if (insn->op == OP_TBB || insn->op == OP_TBH)
        return 5;
    return is_indirect_branch(insn) ? 2 : 1;
}

/* Code is fetched by the word. A 32-bit instruction across a word boundary costs a cycle when it is
 * the target of a branch; otherwise a run of three or more costs one [comp, TRM, jnk0le]. */
static unsigned fetch_cycles(Pipeline *pipeline, bool straddles) {
    unsigned before = pipeline->straddles;
    if (!straddles)
        pipeline->straddles = 0;
    else if (pipeline->branched)
        pipeline->straddles = STRADDLING_RUN;
    else if (before < STRADDLING_RUN)
        pipeline->straddles++;
    return before < STRADDLING_RUN && pipeline->straddles == STRADDLING_RUN;
}

static unsigned dependency_cycles(const Pipeline *pipeline, const Insn *insn) {
    Kind kind = kind_of(insn);
    bool accesses = is_load_or_store(insn);
    switch (pipeline->previous) {
    case AFTER_ALU: /* an address is needed a stage earlier than other operands [jnk0le] */
        return accesses && awaits_address(pipeline, insn);
    case AFTER_LOAD: /* the same goes for a base that a load writes back */
        return accesses && pipeline->results[1] == insn->rn;
    case AFTER_OFFSET_STORE: /* a store waits for the base that one writes back [jnk0le] */
        return kind == STORE && awaits_address(pipeline, insn);
    case AFTER_FLOAT: /* a floating-point result comes a cycle late for the next instruction [TRM]
                       */
        if (insn->op == OP_VSTM)
            return (unsigned)(pipeline->results[0] - insn->rd) < insn->amount;
        return awaits(pipeline, insn->rn) || awaits(pipeline, insn->rm) ||
               (kind == FLOAT && awaits(pipeline, insn->ra)) ||
               (kind == STORE && awaits(pipeline, insn->rd));
    default:
        return 0;
    }
}

static void add(Cost *cost, Cause cause, int cycles) {
    cost->cycles += cycles;
    add_extra(&cost->extra, cause, cycles);
}

/* A single load or store is pipelined with a single load before it, unless its address needs that
 * load's result or written-back base [TRM, jnk0le], or both are straddling loads [jnk0le]. The
 * cycle that this saves is charged to whatever prevents it, and at first to the bank: bank_cycles
 * takes it back if that turns out to be the same. */
static void pipeline_with_load(Cost *cost, const Pipeline *pipeline, const Insn *insn,
                               bool straddles) {
    bool loads = kind_of(insn) == LOAD;
    Cause obstacle = awaits_address(pipeline, insn)              ? FOR_DEPENDENCY
                     : loads && straddles && pipeline->straddles ? FOR_CODE_ALIGNMENT
                                                                 : FOR_BANK;
    Charge own = own_charge(insn);
    add(cost, own.cycles ? own.cause : FOR_PIPELINING, -1);
    add(cost, obstacle, 1);
    cost->overlap = obstacle == FOR_BANK ? SAVES_CYCLE : NO_OVERLAP;
}

static void add_execution(Cost *cost, const Pipeline *pipeline, const Insn *insn, bool straddles) {
    Kind kind = kind_of(insn);
    Charge own = own_charge(insn);
    add(cost, own.cause, own.cycles);
    add(cost, FOR_DEPENDENCY, dependency_cycles(pipeline, insn));
    if (pipeline->previous == AFTER_OFFSET_STORE && (kind == LOAD || kind == LOAD_MANY)) {
        add(cost, FOR_WRITE_BUFFER, kind == LOAD); /* it waits for the buffered store [TRM] */
        cost->overlap = HIDES_LATENCY;
    }
    if (pipeline->previous == AFTER_LOAD && (kind == LOAD || kind == STORE) && !is_branch(insn))
        pipeline_with_load(cost, pipeline, insn, straddles);
}

static Pipeline left_by(const Insn *insn) {
    uint8_t base = writes_back(insn) ? insn->rn : DISCARD;
    switch (kind_of(insn)) {
    case COMPUTE:
        return (Pipeline){.previous = AFTER_ALU, .results = {insn->rd, DISCARD}};
    case COMPUTE_PAIR:
        return (Pipeline){.previous = AFTER_ALU, .results = {insn->rd, insn->ra}};
    case FLOAT:
        return (Pipeline){.previous = AFTER_FLOAT, .results = {insn->rd, DISCARD}};
    case LOAD:
        return (Pipeline){.previous = AFTER_LOAD, .results = {insn->rd, base}};
    case STORE:
        if (insn->form != REGISTER_OFFSET)
            return (Pipeline){.previous = AFTER_OFFSET_STORE, .results = {DISCARD, base}};
        return (Pipeline){0};
    default:
        return (Pipeline){0};
    }
}

Cost price(Pipeline *pipeline, const Insn *insn, uint32_t address, Outcome outcome) {
    bool straddles = insn->wide && address % 4;
    Cost cost = {.cycles = 1}; /* an instruction whose condition fails [TRM] */
    if (insn->op == OP_IT && pipeline->narrow)
        add(&cost, FOR_FOLDING, -1); /* onto the 16-bit instruction before it [TRM] */
    else if (outcome != SKIPPED)
        add_execution(&cost, pipeline, insn, straddles);
    add(&cost, FOR_CODE_ALIGNMENT, fetch_cycles(pipeline, straddles));

    if (outcome == TAKEN) {
        add(&cost, FOR_BRANCH, refill_cycles(insn));
        *pipeline = (Pipeline){.branched = true};
        return cost;
    }
    Pipeline next = outcome == SKIPPED ? (Pipeline){0} : left_by(insn);
    next.straddles = pipeline->straddles;
    next.narrow = !insn->wide;
    *pipeline = next;
    return cost;
}
