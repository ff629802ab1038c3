/* Arguments: the shared memory's descriptor, the core to run on, the size of the operations'
 * stack (0 to use the process's own), and the choice of counter.
 *
 * A byte on standard input starts a batch, and a byte on standard output ends it. The host sleeps
 * in between, so nothing of ours competes with the code being timed. */
#define _GNU_SOURCE
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <time.h>
#include <ucontext.h>
#include <unistd.h>

#include "port.h"

#define EXIT_HARNESS_FAILED 97
#define STACK_GUARD_BYTES   ((size_t)256 << 20) /* wider than any frame that could jump it */
#define STACK_HEADROOM      4096                /* the hash wrappers read above their frames */
#define PAGE_FAULT_WRITE    2                   /* in the processor's error code */

extern const char __executable_start[], __etext[];

static struct pqrig_shared *shared;
static uint8_t *stack_bottom, *stack_top;

pqrig_operation *pqrig_watched;
uint8_t pqrig_left_registers[8 * 8 + 16 * 32], pqrig_has_avx;

void pqrig_give_up(const char *what) {
    perror(what);
    _exit(EXIT_HARNESS_FAILED);
}

void pqrig_print(const char *text, size_t length) {
    fwrite(text, 1, length, stdout);
}

static _Noreturn void report_and_exit(void) {
    shared->has_report = 1;
    fflush_unlocked(stdout); /* should this fail, the report is complete */
    _exit(EXIT_FAILURE);
}

static int is_in_program(uintptr_t address) {
    return address >= (uintptr_t)__executable_start && address < (uintptr_t)__etext;
}

/* For a fault inside the C library: the nearest return address into the program. */
static uintptr_t caller_from(const uintptr_t *sp) {
    while ((uint8_t *)sp >= stack_bottom && (uint8_t *)sp < stack_top) {
        if (is_in_program(*sp++)) {
            return sp[-1] - 1;
        }
    }
    return 0;
}

static void on_fault(int signal, siginfo_t *info, void *context) {
    const greg_t *registers = ((ucontext_t *)context)->uc_mcontext.gregs;
    uintptr_t address = (uintptr_t)info->si_addr, pc = (uintptr_t)registers[REG_RIP];
    struct pqrig_report *report = &shared->report;

    pqrig_locate(address, report);
    report->signal = (uint32_t)signal;
    report->is_protection_fault = info->si_code == SI_KERNEL;
    report->is_write = (registers[REG_ERR] & PAGE_FAULT_WRITE) != 0;
    report->is_stack_overflow = stack_bottom && signal == SIGSEGV &&
                                (uintptr_t)stack_bottom - 1 - address < STACK_GUARD_BYTES;
    report->pc = is_in_program(pc) ? pc : caller_from((const uintptr_t *)registers[REG_RSP]);
    report_and_exit();
}

static void catch_faults(void) {
    /* The host sends SIGTERM to learn where a call is stuck. */
    static const int signals[] = {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT, SIGTRAP, SIGTERM};
    static uint8_t handler_stack[1 << 16];
    stack_t alternate = {.ss_sp = handler_stack, .ss_size = sizeof handler_stack};
    struct sigaction action = {.sa_sigaction = on_fault, .sa_flags = SA_SIGINFO | SA_ONSTACK};

    sigaltstack(&alternate, NULL);
    for (size_t i = 0; i < sizeof signals / sizeof *signals; i++) {
        sigaction(signals[i], &action, NULL);
    }
}

static void map_stack(size_t size) {
    uint8_t *guard = mmap(NULL, STACK_GUARD_BYTES + size + STACK_HEADROOM, PROT_NONE,
                          MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    stack_bottom = guard + STACK_GUARD_BYTES;
    stack_top = stack_bottom + size;
    if (guard == MAP_FAILED ||
        mprotect(stack_bottom, size + STACK_HEADROOM, PROT_READ | PROT_WRITE)) {
        pqrig_give_up("mapping the stack");
    }
}

static void map_shared(int descriptor) {
    struct stat status;
    if (fstat(descriptor, &status) ||
        (shared = mmap(NULL, (size_t)status.st_size, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor,
                       0)) == MAP_FAILED) {
        pqrig_give_up("mapping the mailbox");
    }
    close(descriptor);
}

static uint64_t nanoseconds(clockid_t clock) {
    struct timespec now;
    clock_gettime(clock, &now);
    return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

/* The processor time of the children that have been waited for, in microseconds. */
static long children_time(void) {
    struct rusage usage;
    getrusage(RUSAGE_CHILDREN, &usage);
    return (usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) * 1000000 + usage.ru_utime.tv_usec +
           usage.ru_stime.tv_usec;
}

static int has_children(void) {
    siginfo_t child;
    return waitid(P_ALL, 0, &child, WEXITED | WNOHANG | WNOWAIT) == 0;
}

static void serve_and_account(struct pqrig_entry *entry) {
    pqrig_watched = pqrig_operations[entry->mailbox.operation];
    pqrig_operation *operation = entry->remains_offset ? pqrig_watch_registers : pqrig_watched;
    struct rusage before, after;
    long children = children_time();
    getrusage(RUSAGE_THREAD, &before);
    /* The process's interval lies within the thread's, so only other threads make it longer. */
    uint64_t running = nanoseconds(CLOCK_THREAD_CPUTIME_ID);
    uint64_t all_threads = nanoseconds(CLOCK_PROCESS_CPUTIME_ID);
    uint64_t wall = nanoseconds(CLOCK_MONOTONIC), ticks = pqrig_counter();
    pqrig_serve(&entry->mailbox, operation, stack_bottom, stack_top);
    ticks = pqrig_counter() - ticks;
    wall = nanoseconds(CLOCK_MONOTONIC) - wall;
    all_threads = nanoseconds(CLOCK_PROCESS_CPUTIME_ID) - all_threads;
    running = nanoseconds(CLOCK_THREAD_CPUTIME_ID) - running;
    getrusage(RUSAGE_THREAD, &after);

    entry->threaded = all_threads > running;
    entry->forked = children_time() > children || has_children();
    /* Code that waits of its own accord, or yields to its own threads, is charged for the wait. */
    int preempted = after.ru_nivcsw > before.ru_nivcsw && after.ru_nvcsw == before.ru_nvcsw &&
                    !entry->threaded && !entry->forked;
    entry->nanoseconds = wall;
    entry->own_ticks = preempted && wall > running ? (uint64_t)((double)ticks * running / wall) : 0;
}

static void collect(uint32_t index, const struct pqrig_slot *slot, const uint8_t *memory) {
    const uint8_t *content = (uint8_t *)shared + slot->content_offset;
    crypto_declassify(memory, slot->capacity);
    if (!pqrig_release(index, &shared->report)) {
        report_and_exit();
    }
    if (slot->result_offset) {
        memcpy((uint8_t *)shared + slot->result_offset, memory, slot->capacity);
    } else if (memcmp(memory, content, slot->content_length)) {
        while (*memory == *content++) {
            memory++;
        }
        pqrig_locate((uintptr_t)memory, &shared->report);
        report_and_exit();
    }
}

/* The stack was painted, so its depth is known. */
static void collect_remains(struct pqrig_entry *entry) {
    uint8_t *remains = (uint8_t *)shared + entry->remains_offset;
    size_t room = entry->remains_length - sizeof pqrig_left_registers;
    size_t depth = entry->mailbox.stack < room ? entry->mailbox.stack : room;
    memcpy(remains, stack_top - depth, depth);
    memcpy(remains + depth, pqrig_left_registers, sizeof pqrig_left_registers);
    entry->remains_length = depth + sizeof pqrig_left_registers;
}

static void serve_entry(struct pqrig_entry *entry) {
    uint8_t *memory[PQRIG_MAX_BUFFERS] = {0};
    for (uint32_t i = 0; i < entry->slot_count; i++) {
        const struct pqrig_slot *slot = &entry->slots[i];
        memory[i] = pqrig_place(i, slot->capacity, entry->alignment);
        memcpy(memory[i], (uint8_t *)shared + slot->content_offset, slot->content_length);
        memset(memory[i] + slot->content_length, (int)entry->mailbox.fill,
               slot->capacity - slot->content_length);
    }
    for (int i = 0; i < PQRIG_MAX_BUFFERS; i++) {
        entry->mailbox.buffers[i].data = memory[entry->slot_of_buffer[i]];
    }
    serve_and_account(entry);
    if (pqrig_thread_stacks && (entry->mailbox.flags & PQRIG_PAINT)) {
        entry->thread_stacks = pqrig_thread_stacks();
    }
    entry->newest_block = pqrig_newest_block ? pqrig_newest_block() : 0;
    if (entry->remains_offset) {
        collect_remains(entry);
    }
    for (uint32_t i = 0; i < entry->slot_count; i++) {
        collect(i, &entry->slots[i], memory[i]);
    }
}

int main(int argc, char **argv) {
    if (argc != 5) {
        return EXIT_HARNESS_FAILED;
    }
    /* What the implementation prints goes to the log, not into the protocol. */
    int requests = dup(STDIN_FILENO), replies = dup(STDOUT_FILENO);
    dup2(STDERR_FILENO, STDOUT_FILENO);
    close(STDIN_FILENO);
    setvbuf(stdout, NULL, _IOLBF, 0);

    map_shared(atoi(argv[1]));
    const char *counter = pqrig_open_counter(atoi(argv[2]), argv[4]);
    if (!counter) {
        pqrig_give_up("pinning to a core");
    }
    snprintf(shared->counter, sizeof shared->counter, "%s", counter);
    if (atol(argv[3])) {
        map_stack((size_t)atol(argv[3]));
    }
    pqrig_reserve_slots();
    catch_faults();
    pqrig_has_avx = __builtin_cpu_supports("avx") != 0;

    char bell = 0;
    while (write(replies, &bell, 1) == 1 && read(requests, &bell, 1) == 1) {
        for (shared->done = 0; shared->done < shared->count; shared->done++) {
            serve_entry(&shared->entries[shared->done]);
        }
        fflush(stdout);
    }
    _exit(EXIT_SUCCESS);
}
