/* The decoder's entry, and what can be asked of a decoded instruction. */
#include "decode.h"

Kind kind_of(const Insn *insn) {
#define X(name, kind) kind,
    static const uint8_t kinds[] = {OPERATIONS(X)};
#undef X
    return kinds[insn->op];
}

bool is_indirect_branch(const Insn *insn) {
    switch (insn->op) {
    case OP_BX:
    case OP_BLX:
    case OP_ADD_PC:
    case OP_TBB:
    case OP_TBH:
    case OP_LDR_PC:
    case OP_LDM_PC:
        return true;
    default:
        return false;
    }
}

bool is_branch(const Insn *insn) { return kind_of(insn) == BRANCH || is_indirect_branch(insn); }

bool is_load_or_store(const Insn *insn) {
    Kind kind = kind_of(insn);
    return kind == LOAD || kind == STORE || kind == LOAD_MANY || kind == STORE_MANY;
}

bool writes_back(const Insn *insn) {
    return is_load_or_store(insn) && (insn->form == PRE_INDEX || insn->form == POST_INDEX);
}

static bool makes_stack_frame(const Insn *insn) {
    return insn->op == OP_SUB && insn->rd == SP && insn->rn == SP && !insn->sets_flags &&
           (insn->form == IMMEDIATE || insn->form == PLAIN || insn->form == BY_LSL);
}

Insn decode(uint32_t code, uint32_t address, uint8_t it_state) {
    bool wide = code > 0xFFFF, in_it_block = it_state & 15, more_in_it_block = it_state & 7;
    Insn insn = (wide ? decode_wide : decode_narrow)(code, address, in_it_block);

    /* Every lawful use of the PC has by now become a constant or an operation of its own. */
    if (insn.rd == PC || insn.rn == PC || insn.rm == PC || insn.ra == PC)
        insn = undefined();
    if (more_in_it_block && is_branch(&insn))
        insn = undefined();
    if (makes_stack_frame(&insn))
        insn.op = OP_SUB_SP;
    insn.wide = wide;
    return insn;
}
