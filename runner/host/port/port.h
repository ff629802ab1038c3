/* The Linux port: a child process that serves batches of calls from shared memory.
 * session.py mirrors these structures. */
#ifndef PQRIG_PORT_H
#define PQRIG_PORT_H

#include "harness.h"

#define PQRIG_NO_SLOT UINT32_MAX

/* Offsets count from the start of the shared memory. */
struct pqrig_slot {
    uint64_t capacity;
    uint64_t content_offset, content_length;
    uint64_t result_offset; /* where its bytes go afterwards; 0 if they must not change */
};

struct pqrig_entry {
    struct pqrig_mailbox mailbox;
    struct pqrig_slot slots[PQRIG_MAX_BUFFERS];
    uint8_t slot_of_buffer[PQRIG_MAX_BUFFERS];
    uint32_t slot_count;
    uint32_t alignment;
    uint64_t nanoseconds; /* wall time, which bounds what the counter can have counted */
    uint64_t own_ticks;   /* if it was preempted: the counter's ticks for the time that it ran */
    uint32_t threaded, forked; /* whether another thread took part, or a child process */
    uint64_t remains_offset;   /* if not 0, where its stack and registers go afterwards */
    uint64_t remains_length;
    uint64_t thread_stacks, newest_block;
};

/* Why the process ended in the middle of a batch. */
struct pqrig_report {
    uint32_t signal; /* 0 if the call returned, having changed a byte that it must not */
    uint16_t is_write;
    uint16_t is_protection_fault; /* for which the processor gives no address */
    uint32_t is_stack_overflow;
    uint32_t slot; /* the slot at or next to the address, or PQRIG_NO_SLOT */
    int64_t offset;
    uint64_t address, pc;
};

struct pqrig_shared {
    char counter[64];
    uint32_t count, done;
    uint32_t has_report, reserved;
    struct pqrig_report report;
    struct pqrig_entry entries[];
};

/* counter.c: pins the process to a core, picks a counter that works there, and returns its name.
 * `choice` is the path of libcpucycles, "" to do without it, or "rdtsc". NULL if it cannot pin. */
const char *pqrig_open_counter(int core, const char *choice);

/* slots.c: memory of exact size, with canaries around it and an unmapped page behind. */
void pqrig_reserve_slots(void);
uint8_t *pqrig_place(uint32_t slot, size_t capacity, size_t alignment);
/* Whether the canaries are whole; if not, the report says where. */
int pqrig_release(uint32_t slot, struct pqrig_report *report);
/* Fills in the slot and offset of an address. */
void pqrig_locate(uintptr_t address, struct pqrig_report *report);

/* gate.S: calls pqrig_watched with clear scratch registers, and keeps what it leaves in them. */
extern pqrig_operation *pqrig_watched;
pqrig_operation pqrig_watch_registers;
extern uint8_t pqrig_left_registers[8 * 8 + 16 * 32], pqrig_has_avx;

/* threads.c: the sum of the other threads' stack depths, since it was last asked. */
size_t pqrig_thread_stacks(void) __attribute__((weak));

/* blocks.c: blocks are ranked as they are first run. The highest rank since it was last asked. */
uint32_t pqrig_newest_block(void) __attribute__((weak));

/* main.c */
_Noreturn void pqrig_give_up(const char *what);

#endif
