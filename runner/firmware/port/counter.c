/* A cycle count of more than 32 bits, with no interrupt and no state.
 *
 * CYCCNT is exact but wraps at 2^32. The board's timer counts the same cycles, thousands to a tick.
 * The count is the number nearest to the timer's estimate whose low word is CYCCNT. That holds
 * while the two are less than 2^31 apart, so it does not matter what wraps between the reads. */
#include "port.h"
#include "timer.h"

#define DEMCR      REGISTER(0xe000edfc)
#define DWT_CTRL   REGISTER(0xe0001000)
#define DWT_CYCCNT REGISTER(0xe0001004)

enum { TRACE_ON = 1 << 24, CYCCNT_ON = 1 };

/* For each request, since a timer runs on while the core is halted, and CYCCNT does not. */
void pqrig_restart_counter(void) {
    DEMCR |= TRACE_ON;
    DWT_CTRL |= CYCCNT_ON;
    pqrig_restart_timer();
    DWT_CYCCNT = 0;
}

uint64_t pqrig_counter(void) {
    uint32_t exact = DWT_CYCCNT;
    uint64_t estimate = pqrig_timer_cycles();
    return estimate + (uint64_t)(int64_t)(int32_t)(exact - (uint32_t)estimate);
}
