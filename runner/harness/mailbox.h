/* The mailbox: one request from the host and the harness's reply. mailbox.py mirrors it.
 *
 * The layout is the same on every target: little-endian, fixed widths, no padding. */
#ifndef PQRIG_MAILBOX_H
#define PQRIG_MAILBOX_H

#include <stdint.h>

#define PQRIG_MAX_BUFFERS     8
#define PQRIG_GENERATOR_BYTES 48
#define PQRIG_LOGGED_REQUESTS 15
#define PQRIG_MAX_SECRETS     8

enum pqrig_flag {
    PQRIG_PAINT = 1,           /* fill the stack and new heap blocks; report the stack's depth */
    PQRIG_CLOBBER_SCRATCH = 2, /* the hash library overwrites every register that it may */
    PQRIG_TAPE = 4,            /* random bytes come from the last buffer; the state is a position */
    PQRIG_PUBLIC_COINS = 8,    /* in a taint check, random bytes are no secrets */
};

struct pqrig_buffer {
    union {
        void *data;
        uint64_t address;
    };
    /* An operation stores a size_t or an unsigned long long here. The host clears the upper
     * half beforehand, so either reads back right on a 32-bit target. */
    uint64_t length;
};

struct pqrig_span {
    uint32_t buffer, offset, length;
};

struct pqrig_mailbox {
    /* The request. */
    uint32_t operation; /* an index into pqrig_operations */
    uint32_t repeat;    /* every run starts from the same generator; the last is reported */
    uint32_t flags;
    uint32_t fill;  /* the byte to paint with */
    uint32_t delay; /* idle steps inside the timed region: a known leak, to test a test */
    uint32_t secret_count;
    struct pqrig_span secrets[PQRIG_MAX_SECRETS];
    uint32_t changed_from, changed_to; /* which of the call's random bytes come out changed */

    /* Read, then updated. */
    uint8_t generator[PQRIG_GENERATOR_BYTES];
    struct pqrig_buffer buffers[PQRIG_MAX_BUFFERS];

    /* The reply. */
    int32_t status;
    uint32_t clobbered; /* a bit for each callee-saved register that came back changed */
    uint64_t cycles;    /* without those spent in the generator */
    uint64_t stack;
    uint64_t heap;
    uint64_t hash_cycles;
    uint64_t hash_calls;
    int32_t heap_held; /* what the call allocated, less what it freed */
    uint32_t drawn;    /* random bytes, in all */
    uint32_t request_count;
    uint32_t requests[PQRIG_LOGGED_REQUESTS]; /* the lengths first asked of the generator */
};

_Static_assert(sizeof(struct pqrig_mailbox) == 424, "mailbox.py expects this layout");

#endif
