/* See agent.h. */
#include <string.h>

#include "port.h"
#include "timer.h"

_Static_assert(sizeof pqrig_port.agent <= sizeof pqrig_port.mailbox.secrets,
               "the request must fit");
_Static_assert(offsetof(struct pqrig_port, agent) == PQRIG_STATE_OFFSET, "for start.S");

#define MPU_CTRL REGISTER(0xe000ed94)

extern uint8_t pqrig_ram_end[];

/* zlib's CRC-32, four bits at a time. */
#define CRC_BIT(x)    ((x) >> 1 ^ ((x) & 1 ? 0xedb88320 : 0))
#define CRC_NIBBLE(x) CRC_BIT(CRC_BIT(CRC_BIT(CRC_BIT(x))))
#define CRC_FOUR(x)   CRC_NIBBLE(x), CRC_NIBBLE(x + 1), CRC_NIBBLE(x + 2), CRC_NIBBLE(x + 3)

static uint32_t summed(uint32_t sum, const uint8_t *at, const uint8_t *end) {
    static const uint32_t table[] = {CRC_FOUR(0u), CRC_FOUR(4u), CRC_FOUR(8u), CRC_FOUR(12u)};
    for (sum = ~sum; at < end; at++) {
        sum ^= *at;
        sum = sum >> 4 ^ table[sum & 15];
        sum = sum >> 4 ^ table[sum & 15];
    }
    return ~sum;
}

static uint8_t paint(void) {
    return pqrig_port.mailbox.flags & PQRIG_PAINT ? (uint8_t)pqrig_port.mailbox.fill : 0;
}

static uint8_t *first_unpainted(uint8_t *at, const uint8_t *end) {
    typedef uint32_t __attribute__((may_alias)) word;
    const uint8_t byte = paint();
    const word painted = 0x01010101u * byte;
    while (at < end && *at == byte && (uintptr_t)at % sizeof(word)) {
        at++;
    }
    for (; end - at >= 16 && (uintptr_t)at % sizeof(word) == 0; at += 16) {
        const word *four = (const word *)at;
        if (four[0] != painted || four[1] != painted || four[2] != painted || four[3] != painted) {
            break;
        }
    }
    while (at < end && *at == byte) {
        at++;
    }
    return at;
}

/* The host has set up its regions: see hil/protection.py. */
static void protect_memory(uint32_t on) {
    __asm__ volatile("dsb" ::: "memory");
    MPU_CTRL = on;
    __asm__ volatile("dsb; isb" ::: "memory");
}

static void set_state(uint32_t state) {
    __asm__ volatile("dsb" ::: "memory");
    *(volatile uint32_t *)&pqrig_port.agent.state = state;
}

int pqrig_prepare_request(void) {
    struct pqrig_agent_request *request = &pqrig_port.agent;
    if (request->task > PQRIG_CALL_AFRESH) {
        size_t length = (size_t)(request->spans[0].end - request->spans[0].start);
        int stores = request->task == PQRIG_STORE && pqrig_write_external;
        if (stores) {
            pqrig_write_external((uintptr_t)request->spans[1].start, request->spans[0].start,
                                 length);
        }
        request->span_sum = summed(0, request->spans[stores].start, request->spans[stores].end);
        set_state(PQRIG_DONE);
        return 0;
    }

    pqrig_restart_counter();
    if (request->task == PQRIG_CALL_AFRESH) {
        __builtin_arm_set_fpscr(0);
        pqrig_initialise();
    }
    pqrig_port.heap_peak = pqrig_port.heap_end;
    pqrig_port.heap_shortfall = 0;
    if (pqrig_port.heap_end < pqrig_port.stack_top) {
        memset(pqrig_port.heap_end, paint(), (size_t)(pqrig_port.stack_top - pqrig_port.heap_end));
    }
    for (unsigned i = 0; i < request->span_count; i++) {
        if (request->blank >> i & 1) {
            size_t length = (size_t)(request->spans[i].end - request->spans[i].start);
            memset(request->spans[i].start, (int)pqrig_port.mailbox.fill, length);
        }
    }
    request->preparation = (uint32_t)pqrig_counter();
    protect_memory(1);
    return 1;
}

void pqrig_finish_request(void) {
    struct pqrig_agent_request *request = &pqrig_port.agent;
    uint64_t duration = pqrig_counter();
    request->drift = (int32_t)(duration - pqrig_timer_cycles());
    request->duration_low = (uint32_t)duration;
    request->duration_high = (uint32_t)(duration >> 32);
    set_state(PQRIG_RETURNED);

    request->stack_low = first_unpainted(pqrig_port.heap_peak, pqrig_port.stack_top);
    const uint8_t *guarded = pqrig_port.stack_top + PQRIG_HARNESS_STACK_BYTES;
    uint32_t span_sum = 0, guard_sum = 0;
    for (unsigned i = 0; i < request->span_count; i++) {
        guard_sum = summed(guard_sum, guarded, request->spans[i].start);
        span_sum = summed(span_sum, request->spans[i].start, guarded = request->spans[i].end);
    }
    request->span_sum = span_sum;
    request->guard_sum = summed(guard_sum, guarded, pqrig_ram_end);
    protect_memory(0);
    set_state(PQRIG_DONE);
}
