/* Compiles blocks that run often to x86-64.
 *
 * The code for a step does what the step's handler does in the usual case. In any other case it
 * jumps to that handler before it has changed anything, and so it does for a step that has no code.
 * Handlers then run the block, up to a step whose `run` leads back into code. So every fault,
 * device and rare form is left to the handlers, and a block is right with any of its steps compiled
 * or none.
 *
 * The code reaches only the Cpu, its Profile, and a region's bytes within a span that it has
 * checked. It is never writable while it can run. */
#pragma once

#include "cpu.h"
#include "x86.h"

/* Interpreting a block this often costs a few times as much as compiling it, so that little is lost
 * if it never runs again. */
enum { HOT_RUNS = 400 };

/* Returns false if the block must not run: it has then to be looked up again. */
bool compile_block(Cpu *cpu, Step *block);

/* The rest is for the files that emit code. RAX, RCX and R11 are free within a step. */
#define CPU          RDI
#define CYCLES       R8 /* these two stand for the Cpu's fields, until a handler runs */
#define INSTRUCTIONS R10
#define POINTER      RDX /* these two are the Reached of the last access */
#define REGION       RSI

#define FIELD(name) at(CPU, offsetof(Cpu, name))

/* Bytes, by their offsets from a register, that have been found to allow direct access. */
typedef struct {
    uint32_t start, size;
    uint32_t aligned, alignment; /* this offset is known to have this alignment */
    bool writable;
    bool counted; /* its reads are counted for the profile, so its region may be a watched one */
} Span;

enum { COPIES = 7 };

typedef struct {
    Cpu *cpu;
    Step *step, *end;       /* the one being compiled, and the end of its block */
    const uint8_t *handler; /* the code that leads to its handler */
    /* What holds since the last way into the code. All zero at that point. */
    struct {
        uint8_t copies[COPIES]; /* the registers, plus one, that the host's also hold */
        uint8_t oldest_copy;
        const Span *last_span;
        Span spans[ZERO + 1]; /* by base register */
    } known;
} Compiler;

/* native.c. The core's registers are always up to date in the Cpu, so a handler can take over
 * anywhere. The latest results are read from copies, as loading a recent store takes many cycles.
 */
Place guest(const Compiler *compiler, unsigned reg);
void set_guest(Compiler *compiler, unsigned reg, HostRegister value);
Place in_cpu(const Compiler *compiler, const void *field);
/* An indirect branch to RAX is these two. The first changes nothing, and leaves R11 for the other.
 */
void find_target(Compiler *compiler);
void jump_to_target(Compiler *compiler);

/* Each emits the step's code, or else emits nothing and returns false. */
bool compile_compute(Compiler *compiler);
bool compile_access(Compiler *compiler);
