/* One request: paint, call, time, and find the depth of the stack. */
#include <string.h>

#include "harness.h"

struct pqrig_mailbox *pqrig_current;

static uint64_t pqrig_generator_cycles;

uint64_t pqrig_clock(void) {
    return pqrig_counter() - pqrig_generator_cycles;
}

/* Past its end, a tape reads as zeros. */
static void play_tape(struct pqrig_mailbox *mailbox, uint8_t *out, size_t length) {
    const struct pqrig_buffer *tape = &mailbox->buffers[PQRIG_MAX_BUFFERS - 1];
    uint32_t position;
    __builtin_memcpy(&position, mailbox->generator, sizeof position);
    for (size_t i = 0; i < length; i++, position++) {
        out[i] = position < tape->length ? ((const uint8_t *)tape->data)[position] : 0;
    }
    __builtin_memcpy(mailbox->generator, &position, sizeof position);
}

/* Each in its own way, or two changes could cancel. It is a function apart, so that the frame of
 * pqrig_random, which counts in the stack's depth, stays small. */
__attribute__((noinline)) static void change_coins(uint8_t *out, size_t length) {
    const struct pqrig_mailbox *mailbox = pqrig_current;
    for (uint32_t i = 0, position = mailbox->drawn; i < length; i++, position++) {
        if (position >= mailbox->changed_from && position < mailbox->changed_to) {
            out[i] ^= (uint8_t)~(position % 127);
        }
    }
}

void pqrig_random(uint8_t *out, size_t length) {
    uint64_t start = pqrig_counter();
    struct pqrig_mailbox *mailbox = pqrig_current;
    if (mailbox->request_count < PQRIG_LOGGED_REQUESTS) {
        mailbox->requests[mailbox->request_count] = (uint32_t)length;
    }
    mailbox->request_count++;
    if (mailbox->flags & PQRIG_TAPE) {
        play_tape(mailbox, out, length);
    } else {
        pqrig_generate(mailbox->generator, out, length);
    }
    if (mailbox->changed_to) {
        change_coins(out, length);
    }
    mailbox->drawn += (uint32_t)length;
    if (!(mailbox->flags & PQRIG_PUBLIC_COINS)) {
        pqrig_classify(out, length);
    }
    pqrig_generator_cycles += pqrig_counter() - start;
}

int pqrig_empty_operation(struct pqrig_buffer *buffers) {
    (void)buffers;
    return 0;
}

void pqrig_empty_hash(void) {
}

/* The distance from `top` to the deepest byte that is no longer `fill`. Both ends are aligned. */
static size_t depth_of(const uint8_t *bottom, const uint8_t *top, uint8_t fill) {
    typedef uintptr_t __attribute__((may_alias)) word;
    const word painted = UINTPTR_MAX / 0xff * fill;
    const uint8_t *at = bottom;
    while (at < top && *(const word *)at == painted) {
        at += sizeof(word);
    }
    while (at < top && *at == fill) {
        at++;
    }
    return (size_t)(top - at);
}

static void classify_inputs(const struct pqrig_mailbox *mailbox) {
    for (uint32_t i = 0; i < mailbox->secret_count; i++) {
        const struct pqrig_span *span = &mailbox->secrets[i];
        pqrig_classify((uint8_t *)mailbox->buffers[span->buffer].data + span->offset, span->length);
    }
}

void pqrig_serve(struct pqrig_mailbox *mailbox, pqrig_operation *operation, uint8_t *bottom,
                 uint8_t *top) {
    int paint = top && (mailbox->flags & PQRIG_PAINT);
    uint8_t generator[PQRIG_GENERATOR_BYTES];

    pqrig_current = mailbox;
    memcpy(generator, mailbox->generator, sizeof generator);
    for (uint32_t run = 0; run < mailbox->repeat; run++) {
        memcpy(mailbox->generator, generator, sizeof generator);
        mailbox->request_count = mailbox->drawn = 0;
        if (pqrig_meter_reset) {
            pqrig_meter_reset();
        }
        if (paint) {
            memset(bottom, (int)mailbox->fill, (size_t)(top - bottom));
        }
        classify_inputs(mailbox);
        uint64_t start = pqrig_clock();
        for (uint32_t step = mailbox->delay; step > 0; step--) {
            __asm__ volatile("");
        }
        mailbox->status = pqrig_call(operation, mailbox->buffers, top, &mailbox->clobbered);
        mailbox->cycles = pqrig_clock() - start;
    }
    crypto_declassify(mailbox, sizeof *mailbox); /* the status and the lengths are given out */
    mailbox->stack = paint ? depth_of(bottom, top, (uint8_t)mailbox->fill) : 0;
}
