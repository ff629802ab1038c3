/* Cycles by call path, from probes wherever the running function may change. A detailed profile has
 * a probe before every instruction, and is never compiled. It adds the cycles by instruction, and
 * the extra ones by cause. */
#pragma once

#include "cpu.h"

enum {
    MAX_FUNCTIONS = 1 << 16,
    MAX_SITES = 1 << 19,
    MAX_PATHS = 1 << 17,
    MAX_DEPTH = 256,
    PROFILE_BUCKETS = 1 << 16,
};

/* One instruction. Site 0 stands for all that found no room. */
typedef struct Site {
    uint64_t count, cycles;
    int64_t extra[CAUSE_COUNT];
    uint32_t address;
    uint32_t function; /* the nearest function start at or below the address, or NO_FUNCTION */
    uint32_t next_in_bucket;
} Site;

#define NO_FUNCTION UINT32_MAX

/* A function as reached by one chain of calls. Path 0 is the root, above all functions. */
typedef struct {
    uint64_t calls, cycles, instructions;
    int64_t extra[CAUSE_COUNT];
    uint32_t parent, function;
    uint32_t next_in_bucket;
} Path;

typedef struct {
    uint32_t path, function;
    uint32_t from;           /* the instruction that led here */
    uint32_t return_address; /* odd, as in LR; zero unless entered by a call */
    uint32_t sp;             /* on entry */
} Frame;

typedef struct Profile {
    bool active; /* false while waiting for `entry` */
    bool detailed;
    bool truncated; /* a table was full: the sums hold, but some cycles are with a caller */
    uint32_t entry; /* the function to which profiling is limited, or NO_FUNCTION */

    Site *last_site; /* the instruction that has been running since `last_cycles` */
    Insn last_insn;
    uint64_t last_cycles;
    uint32_t steady_function; /* the one in which `probe_arrival` has nothing to do, or else 1 */

    /* The write that lay deepest below the outermost frame, and the frames that were then open. */
    uint32_t peak_bytes, peak_depth;
    Frame peak[MAX_DEPTH + 1];

    uint32_t function_count, site_count, path_count, depth;
    Frame frames[MAX_DEPTH + 1]; /* frames[0] is the root and frames[depth] is running */
    uint32_t functions[MAX_FUNCTIONS];
    uint32_t site_buckets[PROFILE_BUCKETS], path_buckets[PROFILE_BUCKETS];
    Site sites[MAX_SITES];
    Path paths[MAX_PATHS];
} Profile;

/* Begins a new profile; `functions` must ascend. Returns NULL, or why it cannot. */
const char *profile_start(Cpu *cpu, bool detailed, uint32_t entry, const uint32_t *functions,
                          uint32_t count);
/* The figures stay readable until the next start. */
void profile_stop(Cpu *cpu);

Site *profile_site(Profile *profile, uint32_t address);
/* The probe that this instruction needs, if any. `previous` is the one before it in its block. */
Handler *probe_for(const Profile *profile, const Site *previous, const Site *site,
                   const Insn *insn);
Handler probe_arrival; /* for an instruction that cannot leave its function */
Handler note_price;    /* of the outcome that the instruction has, unless another note follows */

/* Charges the cycles up to `now` to the last instruction. */
void profile_settle(Cpu *cpu, uint64_t now);
/* The last instruction has faulted, and so has not run. */
void profile_retract(Cpu *cpu);
/* The running instruction has lowered the Cpu's `stack_low` to this address. */
void profile_stack_write(Profile *profile, uint32_t address);
