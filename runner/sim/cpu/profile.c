#include "profile.h"

#include <stdlib.h>
#include <string.h>

#include "execute.h"

enum { NOT_STEADY = 1 };

static void set_profiling(Cpu *cpu, bool on) {
    cpu->cache.stale |= on || cpu->profiling;
    cpu->profiling = on;
    memory_watch(&cpu->memory, !on                      ? WATCH_NOTHING
                               : cpu->profile->detailed ? WATCH_EVERYTHING
                                                        : WATCH_READ_ONLY_REGIONS);
}

void profile_stop(Cpu *cpu) { set_profiling(cpu, false); }

const char *profile_start(Cpu *cpu, bool detailed, uint32_t entry, const uint32_t *functions,
                          uint32_t count) {
    if (count > MAX_FUNCTIONS)
        return "there are more than 65536 functions";
    for (uint32_t i = 1; i < count; i++)
        if (functions[i] <= functions[i - 1])
            return "the functions' addresses must ascend";
    Profile *profile = calloc(1, sizeof *profile);
    if (!profile)
        return "the host is out of memory";

    for (uint32_t i = 0; i < count; i++)
        profile->functions[i] = functions[i];
    profile->function_count = count;
    profile->detailed = detailed;
    profile->entry = entry;
    profile->steady_function = NOT_STEADY;
    profile->active = entry == NO_FUNCTION;
    profile->site_count = profile->path_count = 1;
    profile->sites[0].address = profile->sites[0].function = NO_FUNCTION;
    profile->last_site = &profile->sites[0];
    profile->last_cycles = cpu->cycles;
    for (unsigned i = 0; i < cpu->memory.count; i++)
        cpu->memory.regions[i].bytes_read = 0;
    cpu->extra = (Extra){0};
    free(cpu->profile);
    cpu->profile = profile;
    set_profiling(cpu, true);
    return NULL;
}

static uint32_t function_holding(const Profile *profile, uint32_t address) {
    uint32_t low = 0, high = profile->function_count;
    while (low < high) {
        uint32_t middle = (low + high) / 2;
        if (profile->functions[middle] <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low ? profile->functions[low - 1] : NO_FUNCTION;
}

Site *profile_site(Profile *profile, uint32_t address) {
    uint32_t *bucket = &profile->site_buckets[address / 2 % PROFILE_BUCKETS];
    for (uint32_t i = *bucket; i; i = profile->sites[i].next_in_bucket)
        if (profile->sites[i].address == address)
            return &profile->sites[i];
    if (profile->site_count == MAX_SITES) {
        profile->truncated = true;
        return &profile->sites[0];
    }
    profile->sites[profile->site_count] = (Site){.address = address,
                                                 .function = function_holding(profile, address),
                                                 .next_in_bucket = *bucket};
    return &profile->sites[*bucket = profile->site_count++];
}

/* The parent itself if there is no room for another path. */
static uint32_t child_path(Profile *profile, uint32_t parent, uint32_t function) {
    uint32_t *bucket = &profile->path_buckets[(parent * 40503 + function / 2) % PROFILE_BUCKETS];
    for (uint32_t i = *bucket; i; i = profile->paths[i].next_in_bucket)
        if (profile->paths[i].parent == parent && profile->paths[i].function == function)
            return i;
    if (profile->path_count == MAX_PATHS) {
        profile->truncated = true;
        return parent;
    }
    profile->paths[profile->path_count] =
        (Path){.parent = parent, .function = function, .next_in_bucket = *bucket};
    return *bucket = profile->path_count++;
}

static void push(Profile *profile, const Site *site, uint32_t return_address, uint32_t sp) {
    if (profile->depth == MAX_DEPTH) {
        profile->truncated = true;
        return;
    }
    const Frame *top = &profile->frames[profile->depth];
    bool at_start = site->address == site->function;
    /* Assembly may call a label inside itself; that is no new function. */
    bool local = profile->depth && site->function == top->function && !at_start;
    uint32_t path = local ? top->path : child_path(profile, top->path, site->function);
    if (path != top->path && (at_start || return_address))
        profile->paths[path].calls++;
    profile->frames[++profile->depth] =
        (Frame){path, site->function, profile->last_site->address, return_address, sp};
}

/* A return is an indirect branch to where some open call is to return, whatever the instruction. */
static bool unwind_to_return(Profile *profile, uint32_t address) {
    for (uint32_t depth = profile->depth; depth; depth--) {
        if (profile->frames[depth].return_address == (address | 1)) {
            profile->depth = depth - 1;
            return true;
        }
    }
    return false;
}

/* Another function has been reached with neither call nor return. A tail call or a fall-through
 * makes it a child of the one it came from, unless that closes a loop of such jumps. An indirect
 * jump into a function's middle is a longjmp, or a return from a call made before profiling. */
static void cross_over(Profile *profile, const Site *site, bool indirect, uint32_t sp) {
    bool resumes = indirect && site->address != site->function, under_call = false;
    for (uint32_t depth = profile->depth; depth && (resumes || !under_call); depth--) {
        const Frame *frame = &profile->frames[depth];
        if (frame->function == site->function) {
            profile->paths[frame->path].calls += site->address == site->function;
            profile->depth = depth;
            return;
        }
        under_call |= frame->return_address != 0;
    }
    if (resumes && !under_call)
        profile->depth = 0;
    push(profile, site, 0, sp);
}

static void follow(Cpu *cpu, Profile *profile, const Site *site, bool branched) {
    const Insn *last = &profile->last_insn;
    bool indirect = branched && is_indirect_branch(last);
    if (profile->active && branched && (last->op == OP_BL || last->op == OP_BLX)) {
        push(profile, site, cpu->r[LR] | 1, cpu->r[SP]);
        return;
    }
    if (indirect && unwind_to_return(profile, site->address) && !profile->depth)
        profile->active = profile->entry == NO_FUNCTION;

    if (profile->active) {
        if (!profile->depth || site->function != profile->frames[profile->depth].function)
            cross_over(profile, site, indirect, cpu->r[SP]);
    } else if (site->address == profile->entry) {
        profile->active = true;
        push(profile, site, cpu->r[LR] | 1, cpu->r[SP]);
    }
}

INLINE Path *running_path(Profile *profile) {
    return &profile->paths[profile->frames[profile->depth].path];
}

INLINE void settle(Cpu *cpu, uint64_t now) {
    Profile *profile = cpu->profile;
    Path *path = running_path(profile);
    uint64_t cycles = profile->active ? now - profile->last_cycles : 0;
    profile->last_site->cycles += cycles;
    path->cycles += cycles;
    profile->last_cycles = now;
    if (!cpu->extra.causes)
        return;
    for (unsigned causes = cpu->extra.causes; causes && profile->active; causes &= causes - 1) {
        Cause cause = __builtin_ctz(causes);
        profile->last_site->extra[cause] += cpu->extra.cycles[cause];
        path->extra[cause] += cpu->extra.cycles[cause];
    }
    cpu->extra = (Extra){0};
}

void profile_settle(Cpu *cpu, uint64_t now) { settle(cpu, now); }

void profile_retract(Cpu *cpu) {
    Profile *profile = cpu->profile;
    profile->last_site->count -= profile->active;
    running_path(profile)->instructions -= profile->active;
    profile->last_insn = (Insn){0};
    cpu->extra = (Extra){0};
}

void profile_stack_write(Profile *profile, uint32_t address) {
    uint32_t top = profile->frames[1].sp;
    if (!profile->depth || address >= top || top - address <= profile->peak_bytes)
        return;
    profile->peak_bytes = top - address;
    profile->peak_depth = profile->depth;
    memcpy(profile->peak, profile->frames, (profile->depth + 1) * sizeof(Frame));
}

INLINE void observe(Cpu *cpu, const Step *step) {
    Profile *profile = cpu->profile;
    Site *site = step->site;
    bool branched = origin_of(cpu, step)->here.pipeline.branched;
    settle(cpu, cpu->cycles + step->cycles);
    if (profile->active
            ? branched || !profile->depth || site->function != profile->last_site->function
            : site->address == profile->entry)
        follow(cpu, profile, site, branched);
    site->count += profile->active;
    running_path(profile)->instructions += profile->active;
    profile->last_site = site;
    profile->last_insn = step->insn;
    profile->steady_function = NOT_STEADY;
}

static Step *probe(Cpu *cpu, Step *step) {
    observe(cpu, step);
    return next(cpu, step);
}

Step *probe_arrival(Cpu *cpu, Step *step) {
    Profile *profile = cpu->profile;
    observe(cpu, step);
    if (profile->depth && profile->frames[profile->depth].function == step->site->function)
        profile->steady_function = step->site->function;
    return next(cpu, step);
}

Step *note_price(Cpu *cpu, Step *step) {
    cpu->extra = cpu->cache.extras[step - cpu->cache.steps];
    return next(cpu, step);
}

static bool may_leave_function(const Profile *profile, const Site *site, const Insn *insn) {
    return insn->op == OP_BL || is_indirect_branch(insn) ||
           (is_branch(insn) && function_holding(profile, insn->imm) != site->function) ||
           function_holding(profile, site->address + (insn->wide ? 4 : 2)) != site->function;
}

Handler *probe_for(const Profile *profile, const Site *previous, const Site *site,
                   const Insn *insn) {
    if (profile->detailed || may_leave_function(profile, site, insn))
        return probe;
    return !previous || previous->function != site->function ? probe_arrival : NULL;
}
