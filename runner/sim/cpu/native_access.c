/* Code for the loads and stores that bus.h allows directly. Those that use one value of one base
 * register are checked together, by the first of them. */
#include "native.h"
#include "profile.h"

#define OF_REGION(field) at(REGION, offsetof(Region, field))

enum { LONGEST_SPAN = 4096 };

static const struct {
    uint8_t bytes; /* of each item; zero if the instruction has no code */
    unsigned move;
} items[OPERATION_COUNT] = {
    [OP_LDRB] = {1, X_LOAD_U8},  [OP_LDRSB] = {1, X_LOAD_S8},  [OP_STRB] = {1, X_STORE_8},
    [OP_LDRH] = {2, X_LOAD_U16}, [OP_LDRSH] = {2, X_LOAD_S16}, [OP_STRH] = {2, X_STORE | X_16},
    [OP_LDR] = {4, X_LOAD},      [OP_VLDR] = {4, X_LOAD},      [OP_LDRD] = {4, X_LOAD},
    [OP_LDM] = {4, X_LOAD},      [OP_LDM_PC] = {4, X_LOAD},    [OP_VLDM] = {4, X_LOAD},
    [OP_STR] = {4, X_STORE},     [OP_VSTR] = {4, X_STORE},     [OP_STRD] = {4, X_STORE},
    [OP_STM] = {4, X_STORE},     [OP_VSTM] = {4, X_STORE},
};

static bool has_list(const Insn *insn) { return insn->op >= OP_LDM && insn->op <= OP_STM; }

/* What the addressing adds to the base, before the access or after it. */
static uint32_t displacement(const Insn *insn) {
    if (!has_list(insn))
        return insn->imm;
    return insn->form == OFFSET       ? 0
           : insn->form == POST_INDEX ? 4 * insn->amount
                                      : -4 * insn->amount;
}

static Span span_of(const Insn *insn) {
    Kind kind = kind_of(insn);
    uint32_t bytes = items[insn->op].bytes,
             count = kind == LOAD || kind == STORE ? 1 : insn->amount;
    uint32_t start = insn->form == POST_INDEX ? 0 : displacement(insn);
    return (Span){start, count * bytes, start, bytes, kind == STORE || kind == STORE_MANY, false};
}

static bool covers(Span span, Span part) {
    return (uint64_t)(part.start - span.start) + part.size <= span.size &&
           part.alignment <= span.alignment && (part.start - span.aligned) % part.alignment == 0 &&
           part.writable <= span.writable;
}

static bool keeps_value(const Insn *insn, unsigned reg) {
    return reg == ZERO || (insn->rd != reg && insn->ra != reg && !has_list(insn) &&
                           !(insn->rn == reg && writes_back(insn)));
}

/* Widens the step's span by the accesses that are sure to follow it from the same base. This is a
 * matter of speed only: each access looks for itself whether a span covers it. */
static Span with_following(const Compiler *compiler, Span span) {
    unsigned base = compiler->step->insn.rn;
    for (const Step *step = compiler->step; step < compiler->end; step++) {
        const Insn *insn = &step->insn;
        if (items[insn->op].bytes && insn->rn == base && insn->form != REGISTER_OFFSET) {
            Span part = span_of(insn), both = span;
            int64_t from = (int32_t)(part.start - span.start), to = from + part.size;
            from = from < 0 ? from : 0;
            both.start += from;
            both.size = (to > span.size ? to : span.size) - from;
            both.writable |= part.writable;
            if (both.size <= LONGEST_SPAN && covers(both, part))
                span = both;
        }
        if (!keeps_value(insn, base) || is_branch(insn) || insn->op == OP_IT)
            break;
    }
    return span;
}

/* Goes to the handler if bus.h's deepens_stack could hold for a store in the span at RCX. */
static void check_stack(const Compiler *compiler, Span span) {
    x86(X_CMP, RCX, FIELD(stack_low));
    if (compiler->step->insn.rn == SP)
        return x86_jump(IF_BELOW, compiler->handler);
    uint8_t *above = x86_skip(IF_NOT_BELOW);
    x86(X_LEA, RAX, at(RCX, span.size - 1));
    x86(X_CMP, RAX, FIELD(stack_limit));
    x86_jump(IF_NOT_BELOW, compiler->handler);
    x86_end_skip(above);
}

/* Sets REGION and POINTER for the span, or goes to the handler. */
static Span check(const Compiler *compiler, Span span) {
    span.counted = compiler->cpu->profiling && !span.writable && !compiler->step->region->writable;
    const Insn *insn = &compiler->step->insn;
    x86(X_LOAD, RCX, guest(compiler, insn->form == REGISTER_OFFSET ? insn->rm : insn->rn));
    if (insn->form == REGISTER_OFFSET) {
        x86_shift(X_SHL, RCX, insn->amount);
        x86(X_ADD, RCX, guest(compiler, insn->rn));
    }
    x86_add(in(RCX), span.aligned);
    if (span.alignment > 1) {
        x86_test_8(in(RCX), span.alignment - 1);
        x86_jump(IF_UNEQUAL, compiler->handler);
    }
    x86_add(in(RCX), span.start - span.aligned);
    if (span.writable)
        check_stack(compiler, span);

    Place size = span.writable  ? OF_REGION(direct_write_size)
                 : span.counted ? OF_REGION(size)
                                : OF_REGION(direct_read_size);
    x86(X_LOAD | X_64, REGION, in_cpu(compiler, &compiler->step->region));
    x86(X_SUB, RCX, OF_REGION(base));
    if (span.size == span.alignment) { /* a region is whole words, so the first byte decides */
        x86(X_CMP, RCX, size);
        x86_jump(IF_NOT_BELOW, compiler->handler);
    } else {
        x86(X_LOAD, RAX, size);
        x86(X_SUB | X_64, RAX, in(RCX));
        x86_constant(X_CMP | X_64, in(RAX), span.size);
        x86_jump(IF_LESS, compiler->handler);
    }
    x86(X_LOAD | X_64, POINTER, OF_REGION(bytes));
    x86(X_ADD | X_64, POINTER, in(RCX));
    return span;
}

static void move_reached(const Compiler *compiler, Opcode direction) {
    const Reached *reached = &compiler->cpu->reached[compiler->step->insn.rn];
    x86(direction | X_64, POINTER, in_cpu(compiler, &reached->pointer));
    x86(direction | X_64, REGION, in_cpu(compiler, &reached->region));
}

/* Sets REGION and POINTER for a span that covers the access, and returns it. */
static Span reach(Compiler *compiler, Span own, bool *in_last_span) {
    const Insn *insn = &compiler->step->insn;
    Span *span = &compiler->known.spans[insn->rn];
    const Span *last = compiler->known.last_span;
    *in_last_span = false;
    compiler->known.last_span = insn->form == REGISTER_OFFSET ? NULL : span;
    if (insn->form == REGISTER_OFFSET)
        return check(compiler, own);
    if (!covers(*span, own)) {
        *span = check(compiler, with_following(compiler, own));
        if (!writes_back(insn))
            move_reached(compiler, X_STORE);
    } else if (!(*in_last_span = span == last)) {
        move_reached(compiler, X_LOAD);
    }
    return *span;
}

static void count_read(const Compiler *compiler, unsigned bytes) {
    x86_set_64(RAX, (uintptr_t)&compiler->cpu->profile->active);
    x86_compare_8(at(RAX, 0), false);
    uint8_t *inactive = x86_skip(IF_EQUAL);
    x86_constant(X_ADD | X_64, OF_REGION(bytes_read), bytes);
    x86_end_skip(inactive);
}

/* bus.h's enter_bank, without whatever makes no difference in any region. */
static void enter_bank(const Compiler *compiler, bool reads, bool in_last_span) {
    const Memory *memory = &compiler->cpu->memory;
    Overlap overlap = compiler->step->overlap;
    bool costs = false, depends_on_bank = false;
    for (unsigned i = 0; i < memory->count; i++) {
        const int64_t *cycles = memory->regions[i].bank_cycles[reads][overlap];
        costs |= cycles[in_last_span] != 0;
        depends_on_bank |= cycles[in_last_span] != cycles[true];
    }
    Place cycles = OF_REGION(bank_cycles[reads][overlap][in_last_span]);
    if (!in_last_span)
        x86(X_LOAD, RCX, OF_REGION(bank));
    if (depends_on_bank) {
        x86(X_LOAD | X_64, RAX, cycles);
        x86(X_CMP, RCX, FIELD(last_bank));
        x86(X_LOAD_IF | IF_EQUAL | X_64, RAX, OF_REGION(bank_cycles[reads][overlap][true]));
        x86(X_ADD | X_64, CYCLES, in(RAX));
    } else if (costs) {
        x86(X_ADD | X_64, CYCLES, cycles);
    }
    if (!in_last_span)
        x86(X_STORE, RCX, FIELD(last_bank));
}

/* The register of the access's item of this number. */
static unsigned register_of(const Insn *insn, unsigned number) {
    if (!has_list(insn))
        return number && (insn->op == OP_LDRD || insn->op == OP_STRD) ? insn->ra
                                                                      : insn->rd + number;
    uint32_t list = insn->imm;
    while (number--)
        list &= list - 1;
    return __builtin_ctz(list);
}

bool compile_access(Compiler *compiler) {
    const Insn *insn = &compiler->step->insn;
    unsigned bytes = items[insn->op].bytes, move = items[insn->op].move;
    if (!bytes)
        return false;
    Span own = span_of(insn);
    bool reads = !own.writable, in_last_span;
    Span span = reach(compiler, own, &in_last_span);
    uint32_t offset = own.start - span.start;
    if (insn->op == OP_LDM_PC) {
        x86(X_LOAD, RAX, at(POINTER, offset + own.size - 4));
        find_target(compiler);
    }
    enter_bank(compiler, reads, in_last_span);
    if (span.counted)
        count_read(compiler, own.size);

    for (unsigned i = 0; i < own.size / bytes; i++) {
        Place item = at(POINTER, offset + 4 * i);
        x86(reads ? move : X_LOAD, RAX, reads ? item : guest(compiler, register_of(insn, i)));
        if (reads)
            set_guest(compiler, register_of(insn, i), RAX);
        else
            x86(move, RAX, item);
    }
    if (writes_back(insn)) { /* the decoder refuses a load into a base that is written back */
        x86(X_LOAD, RAX, guest(compiler, insn->rn));
        x86_add(in(RAX), displacement(insn));
        set_guest(compiler, insn->rn, RAX);
    }
    if (insn->op == OP_LDM_PC)
        jump_to_target(compiler);
    return true;
}
