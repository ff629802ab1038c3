/* The harness is a call server. It has three parts:
 *
 *   the core   serve.c, generator.c, secrets.c and, in the metered flavour, meter.c;
 *   the glue   generated for each implementation: its operations, and randombytes;
 *   a port     for each kind of target: main, the counter and the call gate.
 *
 * It reaches no verdicts. Every name starts with pqrig_, since it shares a link with any code. */
#ifndef PQRIG_HARNESS_H
#define PQRIG_HARNESS_H

#include <stddef.h>

#include "mailbox.h"

typedef int pqrig_operation(struct pqrig_buffer *buffers);

/* The core. */

/* Runs the request, on the stack [bottom, top), and fills in the reply. With both null, the
 * operation runs on the caller's stack, which is then not painted. */
void pqrig_serve(struct pqrig_mailbox *mailbox, pqrig_operation *operation, uint8_t *bottom,
                 uint8_t *top);

/* The mailbox being served. */
extern struct pqrig_mailbox *pqrig_current;

/* Draws from the mailbox's generator, with the clock stopped. */
void pqrig_random(uint8_t *out, size_t length);

/* The counter, less the time spent in pqrig_random. */
uint64_t pqrig_clock(void);

/* One randombytes call of NIST's known-answer generator; updates the state. */
void pqrig_generate(uint8_t state[PQRIG_GENERATOR_BYTES], uint8_t *out, size_t length);

/* Mark memory as secret, and as public, for a taint check. */
void pqrig_classify(const void *data, size_t length);
void crypto_declassify(const void *data, unsigned long long length);

/* The metered flavour brackets every call into the hash library with these. */
void pqrig_hash_enter(void);
uintptr_t pqrig_hash_leave(uintptr_t result);
void pqrig_meter_reset(void) __attribute__((weak));

/* Sixteen words cover four-way cSHAKE, which takes eleven; surplus ones are read and ignored. */
#define PQRIG_WORDS                                                                                \
    uintptr_t a, uintptr_t b, uintptr_t c, uintptr_t d, uintptr_t e, uintptr_t f, uintptr_t g,     \
        uintptr_t h, uintptr_t i, uintptr_t j, uintptr_t k, uintptr_t l, uintptr_t m, uintptr_t n, \
        uintptr_t o, uintptr_t p

/* The bracket around one function, for the linker's --wrap. */
#define PQRIG_WRAP_HASH(name)                                                                      \
    uintptr_t __real_##name(PQRIG_WORDS);                                                          \
    uintptr_t __wrap_##name(PQRIG_WORDS) {                                                         \
        pqrig_hash_enter();                                                                        \
        return pqrig_hash_leave(__real_##name(a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p));    \
    }

/* Operations that measure the harness itself. They lead every table. */
pqrig_operation pqrig_empty_operation, pqrig_empty_hash_operation;
void pqrig_empty_hash(void);

/* The glue. */

extern pqrig_operation *const pqrig_operations[];

/* The port. */

/* A 64-bit counter, read with earlier work finished and later work not begun. */
uint64_t pqrig_counter(void);

/* Calls the operation with its stack pointer at `top`, or in place if that is null. The
 * callee-saved registers hold sentinels; *clobbered gets a bit for each one not restored. */
int pqrig_call(pqrig_operation *operation, struct pqrig_buffer *buffers, uint8_t *top,
               uint32_t *clobbered);

/* Sends text to the run's log. */
void pqrig_print(const char *text, size_t length);

/* Overwrites every register that a callee may, and returns its argument. */
uintptr_t pqrig_clobber_scratch(uintptr_t result);

#endif
