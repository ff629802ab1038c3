/* The agent does on a board what the simulator does from outside, and what would be slow over a
 * debug link: it restores, paints, scans and sums memory. The core never halts for it. The host
 * writes a request into RAM, waits, and reads the reply. hil/agent.py mirrors this file. */
#ifndef PQRIG_AGENT_H
#define PQRIG_AGENT_H

#define PQRIG_POSTED   1 /* the host writes this last */
#define PQRIG_RETURNED 2 /* nothing more is timed */
#define PQRIG_DONE     3

/* Of the request's state, in struct pqrig_port. */
#define PQRIG_STATE_OFFSET 48

#ifndef __ASSEMBLER__
#include <stdint.h>

enum pqrig_task {
    PQRIG_CALL,        /* the request in the mailbox */
    PQRIG_CALL_AFRESH, /* likewise, from the state after boot */
    PQRIG_SUM,         /* the first span */
    PQRIG_STORE,       /* copy the first span to the second, in external flash, and sum that */
};

struct pqrig_agent_request {
    uint32_t state;
    uint8_t task;
    uint8_t span_count;
    uint8_t blank; /* a bit for each span that is to be filled before the call */
    struct {
        uint8_t *start, *end;
    } spans[7]; /* those that a call may write, in ascending order */

    uint32_t span_sum, guard_sum; /* CRC-32s: of the spans, and of all else above the stack */
    uint8_t *stack_low;           /* the lowest byte above the heap that has lost its paint */
    int32_t drift;                /* of the cycle counter from the timer */
    uint32_t preparation;         /* cycles before the request */
    uint32_t duration_low, duration_high; /* and in it */
};

/* For start.S. The first returns whether the mailbox is to be served. */
int pqrig_prepare_request(void);
void pqrig_finish_request(void);

#endif
#endif
