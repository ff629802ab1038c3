/* 24 MHz from the board's 8 MHz crystal, with no flash wait state. */
#include "port.h"

#define RCC_CR      REGISTER(0x40023800)
#define RCC_PLLCFGR REGISTER(0x40023804)
#define RCC_CFGR    REGISTER(0x40023808)
#define RCC_APB1ENR REGISTER(0x40023840)
#define FLASH_ACR   REGISTER(0x40023c00)
#define PWR_CR      REGISTER(0x40007000)

enum { HSE_ON = 1 << 16, HSE_READY = 1 << 17, PLL_ON = 1 << 24, PLL_READY = 1 << 25 };
enum { TIM2_CLOCK = 1 << 0, PWR_CLOCK = 1 << 28 };
enum { VOLTAGE_SCALE_1 = 1 << 14 };
enum { APB1_OVER_2 = 4 << 10 }; /* its timers then run at twice that: the core's clock */
enum { PLL_OVER_8 = 8, PLL_TIMES_192 = 192 << 6, PLL_P_OVER_8 = 3 << 16, PLL_Q_OVER_4 = 4 << 24 };
enum { PLL_FROM_HSE = 1 << 22, PLL_FIELDS = 0x0f437fff }; /* the other bits are reserved */
enum { PREFETCH_AND_CACHES = 7 << 8 };
enum { SOURCE = 3, SOURCE_PLL = 2, SOURCE_IN_USE = SOURCE << 2 };

void pqrig_set_up_clock(void) {
    RCC_CR |= HSE_ON;
    pqrig_await_field(&RCC_CR, HSE_READY, HSE_READY);

    pqrig_set_field(&RCC_APB1ENR, TIM2_CLOCK | PWR_CLOCK, TIM2_CLOCK | PWR_CLOCK);
    PWR_CR |= VOLTAGE_SCALE_1;
    RCC_CFGR = APB1_OVER_2;

    RCC_CR &= ~PLL_ON;
    pqrig_await_field(&RCC_CR, PLL_READY, 0);
    pqrig_set_field(&RCC_PLLCFGR, PLL_FIELDS,
                    PLL_FROM_HSE | PLL_OVER_8 | PLL_TIMES_192 | PLL_P_OVER_8 | PLL_Q_OVER_4);
    RCC_CR |= PLL_ON;
    pqrig_await_field(&RCC_CR, PLL_READY, PLL_READY);

    FLASH_ACR = PREFETCH_AND_CACHES;
    pqrig_set_field(&RCC_CFGR, SOURCE, SOURCE_PLL);
    pqrig_await_field(&RCC_CFGR, SOURCE_IN_USE, SOURCE_PLL << 2);
}
