/* The coarse count of cycles on an STM32: TIM2, at 2^16 to a tick. */
#define TIM2_CR1 REGISTER(0x40000000)
#define TIM2_EGR REGISTER(0x40000014)
#define TIM2_CNT REGISTER(0x40000024)
#define TIM2_PSC REGISTER(0x40000028)

enum { TIMER_ON = 1, TIMER_UPDATE = 1, TICK_BITS = 16 };

static inline void pqrig_restart_timer(void) {
    TIM2_PSC = (1 << TICK_BITS) - 1;
    TIM2_CR1 = TIMER_ON;
    TIM2_EGR = TIMER_UPDATE; /* clears the count, and loads the prescaler */
}

static inline uint64_t pqrig_timer_cycles(void) {
    return (uint64_t)TIM2_CNT << TICK_BITS;
}
