/* The x86 counter: libcpucycles, else perf events, else the time-stamp counter. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <linux/perf_event.h>
#include <sched.h>
#include <stdio.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "port.h"

long long (*pqrig_read_counter)(void);
static int perf_event;

static long long read_tsc(void) {
    return (long long)__builtin_ia32_rdtsc();
}

static long long read_perf_event(void) {
    long long count;
    return read(perf_event, &count, sizeof count) == sizeof count ? count : 0;
}

uint64_t pqrig_counter(void) {
    __asm__ volatile("mfence; lfence" ::: "memory");
    long long count = pqrig_read_counter();
    __asm__ volatile("lfence" ::: "memory");
    return (uint64_t)count;
}

/* Virtual machines may offer a counter that stands still. */
static int advances(void) {
    uint64_t start = pqrig_counter();
    for (volatile int i = 0; i < 100000; i++) {
    }
    return pqrig_counter() > start;
}

static const char *open_libcpucycles(const char *path) {
    static char name[64];
    void *library = *path ? dlopen(path, RTLD_NOW) : NULL;
    if (!library) {
        return NULL;
    }
    const char *(*implementation)(void) = dlsym(library, "cpucycles_implementation");
    const char *(*version)(void) = dlsym(library, "cpucycles_version");
    long long (**cpucycles)(void) = dlsym(library, "cpucycles");
    if (!implementation || !version || !cpucycles) {
        return NULL;
    }
    /* Asking for the name makes the library choose, which sets its function pointer. */
    snprintf(name, sizeof name, "libcpucycles %s %s", version(), implementation());
    pqrig_read_counter = *cpucycles;
    return advances() ? name : NULL;
}

static const char *open_perf_event(void) {
    struct perf_event_attr attributes = {
        .type = PERF_TYPE_HARDWARE,
        .size = sizeof attributes,
        .config = PERF_COUNT_HW_CPU_CYCLES,
        .pinned = 1, /* a counter shared by turns would undercount */
        .exclude_kernel = 1,
        .exclude_hv = 1,
    };
    perf_event = (int)syscall(SYS_perf_event_open, &attributes, 0, -1, -1, 0);
    pqrig_read_counter = read_perf_event;
    return perf_event >= 0 && advances() ? "perf events" : NULL;
}

static int pin_to(int core) {
    cpu_set_t cores;
    CPU_ZERO(&cores);
    CPU_SET(core, &cores);
    return sched_setaffinity(0, sizeof cores, &cores) == 0;
}

const char *pqrig_open_counter(int core, const char *choice) {
    /* On a hybrid processor, a counter may work on one kind of core and stand still on the other.
     */
    if (!pin_to(core)) {
        return NULL;
    }
    const char *name = NULL;
    if (strcmp(choice, "rdtsc") != 0 && !(name = open_libcpucycles(choice))) {
        name = open_perf_event();
    }
    if (!name) {
        pqrig_read_counter = read_tsc;
        name = "rdtsc";
    }
    return name;
}
