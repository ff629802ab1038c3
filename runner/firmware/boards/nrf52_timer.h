/* The coarse count of cycles on an nRF52: TIMER0, at 2^11 to a tick, so for up to 38 hours. */
#define TIMER_START     REGISTER(0x40008000)
#define TIMER_CLEAR     REGISTER(0x4000800c)
#define TIMER_CAPTURE   REGISTER(0x40008040)
#define TIMER_BITMODE   REGISTER(0x40008508)
#define TIMER_PRESCALER REGISTER(0x40008510)
#define TIMER_CAPTURED  REGISTER(0x40008540)

/* Its 16 MHz are a quarter of the core's clock. */
enum { TIMER_32_BITS = 3, PRESCALER_BITS = 9, TICK_BITS = 2 + PRESCALER_BITS };

static inline void pqrig_restart_timer(void) {
    if (TIMER_PRESCALER != PRESCALER_BITS) { /* these must not be written while it runs */
        TIMER_BITMODE = TIMER_32_BITS;
        TIMER_PRESCALER = PRESCALER_BITS;
        TIMER_START = 1;
    }
    TIMER_CLEAR = 1;
}

static inline uint64_t pqrig_timer_cycles(void) {
    TIMER_CAPTURE = 1;
    return (uint64_t)TIMER_CAPTURED << TICK_BITS;
}
