/* The shadow of memory, the open calls and the list of leaks. */
#include "taint.h"

#include <stdlib.h>
#include <string.h>

enum { PAGE_BYTES = 4096, INSTRUCTIONS_PER_PAGE = 64 };

static void free_shadow(Memory *memory) {
    for (Region *region = memory->regions; region < memory->regions + memory->count; region++) {
        free(region->shadow);
        region->shadow = NULL;
    }
}

void taint_stop(Cpu *cpu) {
    free_shadow(&cpu->memory);
    cpu->cache.stale |= cpu->tainting;
    cpu->tainting = false;
}

const char *taint_clear(Cpu *cpu) {
    Memory *memory = &cpu->memory;
    free_shadow(memory);
    for (Region *region = memory->regions; region < memory->regions + memory->count; region++) {
        if (!(region->shadow = calloc(region->size, 1))) {
            taint_stop(cpu);
            return "the host is out of memory";
        }
    }
    memset(&SECRET(0), 0, REGISTER_COUNT * sizeof cpu->r[0]);
    memset(&cpu->secret, 0, sizeof cpu->secret);
    return NULL;
}

const char *taint_start(Cpu *cpu, uint32_t classify, uint32_t declassify) {
    if (classify == declassify)
        return "the functions that classify and declassify have the same address";
    if (!cpu->taint && !(cpu->taint = malloc(sizeof *cpu->taint)))
        return "the host is out of memory";
    memset(cpu->taint, 0, offsetof(Taint, leaks));
    cpu->taint->classify = classify;
    cpu->taint->declassify = declassify;
    cpu->tainting = cpu->cache.stale = true;
    return taint_clear(cpu);
}

uint8_t *shadow_at(Cpu *cpu, uint32_t address) {
    Region *region = region_at(&cpu->memory, address);
    return region ? region->shadow + (address - region->base) : NULL;
}

uint64_t taint_mark(Cpu *cpu, uint32_t address, uint64_t size, bool secret) {
    Memory *memory = &cpu->memory;
    uint64_t end = address + (size < UINT32_MAX ? size : UINT32_MAX), marked = 0;
    for (Region *region = memory->regions; region < memory->regions + memory->count; region++) {
        if (end <= region->base || address >= region->base + region->size)
            continue;
        uint32_t from = address > region->base ? address - region->base : 0;
        uint32_t to = end - region->base < region->size ? end - region->base : region->size;
        memset(region->shadow + from, secret ? 0xFF : 0, to - from);
        cpu->cache.stale |= secret && from < region->code_end && to > region->code_start;
        marked += to - from;
    }
    return marked;
}

/* The work counts against the budget, which thus still bounds the time that a run can take. */
static void mark_for_program(Cpu *cpu, uint64_t size, bool secret) {
    cpu->instructions +=
        taint_mark(cpu, cpu->r[0], size, secret) / PAGE_BYTES * INSTRUCTIONS_PER_PAGE;
}

INSTRUCTION(classify) { mark_for_program(cpu, cpu->r[1], true); }

/* A range that is not all in memory is a mistake, and must not hide the secrets that it spans. */
INSTRUCTION(declassify) {
    if (!cpu->r[3] && memory_covers(&cpu->memory, cpu->r[0], cpu->r[2], false))
        mark_for_program(cpu, cpu->r[2], false);
}

Handler *marking_handler(const Cpu *cpu, uint32_t address) {
    return address == cpu->taint->classify     ? classify
           : address == cpu->taint->declassify ? declassify
                                               : NULL;
}

static bool is_secret_code(Cpu *cpu, uint32_t address, unsigned bytes) {
    uint8_t secret = 0;
    for (unsigned i = 0; i < bytes; i++)
        secret |= *shadow_at(cpu, address + i);
    return secret;
}

INSTRUCTION(secret_code) { report(cpu, step, LEAK_BRANCH); }

Handler *secret_code_handler(Cpu *cpu, uint32_t address, const Insn *insn) {
    return is_secret_code(cpu, address, insn->wide ? 4 : 2) ? secret_code : NULL;
}

void note_call(Cpu *cpu, const Step *step) {
    Taint *taint = cpu->taint;
    if (taint->depth == MAX_OPEN_CALLS) { /* forget the outer half */
        taint->depth /= 2;
        memcpy(taint->calls, taint->calls + taint->depth, taint->depth * sizeof(OpenCall));
    }
    uint32_t from = origin_of(cpu, step)->here.pc;
    taint->calls[taint->depth++] = (OpenCall){from, from + (step->insn.wide ? 4 : 2)};
}

/* It is a return if it goes where some open call is to return. */
void note_indirect_branch(Cpu *cpu, uint32_t target) {
    Taint *taint = cpu->taint;
    for (uint32_t depth = taint->depth; depth--;) {
        if (taint->calls[depth].return_address == (target & ~1u)) {
            taint->depth = depth;
            return;
        }
    }
}

void report(Cpu *cpu, const Step *step, LeakKind kind) {
    Taint *taint = cpu->taint;
    uint32_t address = origin_of(cpu, step)->here.pc;
    uint32_t slot = (address * 0x9E3779B1u >> 16) % (2 * MAX_LEAKS); /* Fibonacci hashing */
    for (; taint->slots[slot]; slot = (slot + 1) % (2 * MAX_LEAKS)) {
        Leak *leak = &taint->leaks[taint->slots[slot] - 1];
        if (leak->address == address && leak->kind == kind) {
            leak->count++;
            return;
        }
    }
    if (taint->leak_count == MAX_LEAKS) {
        taint->unlisted++;
        return;
    }
    Leak *leak = &taint->leaks[taint->leak_count++];
    taint->slots[slot] = taint->leak_count;
    *leak = (Leak){.count = 1, .kind = kind, .address = address};
    for (uint32_t depth = taint->depth; depth && leak->call_count < MAX_LEAK_CALLS; depth--)
        leak->calls[leak->call_count++] = taint->calls[depth - 1].from;
}
