/* 20 MHz, the most at which an STM32L4R5's flash needs no wait state. */
#include "port.h"

#define RCC_CR       REGISTER(0x40021000)
#define RCC_CFGR     REGISTER(0x40021008)
#define RCC_PLLCFGR  REGISTER(0x4002100c)
#define RCC_APB1ENR1 REGISTER(0x40021058)
#define FLASH_ACR    REGISTER(0x40022000)
#define PWR_CR1      REGISTER(0x40007000)

enum { HSI16_ON = 1 << 8, HSI16_READY = 1 << 10, PLL_ON = 1 << 24, PLL_READY = 1 << 25 };
enum { TIM2_CLOCK = 1 << 0, PWR_CLOCK = 1 << 28 };
enum { VOLTAGE_RANGE = 3 << 9, VOLTAGE_RANGE_1 = 1 << 9 };
enum { PLL_FROM_HSI16 = 2, PLL_TIMES_10 = 10 << 8, PLL_R_ON = 1 << 24, PLL_R_OVER_8 = 3 << 25 };
enum { PREFETCH_AND_CACHES = 7 << 8 };
enum { SOURCE = 3, SOURCE_PLL = 3, SOURCE_IN_USE = SOURCE << 2 };

void pqrig_set_up_clock(void) {
    pqrig_set_field(&RCC_APB1ENR1, TIM2_CLOCK | PWR_CLOCK, TIM2_CLOCK | PWR_CLOCK);
    pqrig_set_field(&PWR_CR1, VOLTAGE_RANGE, VOLTAGE_RANGE_1);

    RCC_CR |= HSI16_ON;
    pqrig_await_field(&RCC_CR, HSI16_READY, HSI16_READY);

    RCC_CR &= ~PLL_ON;
    pqrig_await_field(&RCC_CR, PLL_READY, 0);
    RCC_PLLCFGR = PLL_FROM_HSI16 | PLL_TIMES_10 | PLL_R_ON | PLL_R_OVER_8;
    RCC_CR |= PLL_ON;
    pqrig_await_field(&RCC_CR, PLL_READY, PLL_READY);

    FLASH_ACR = PREFETCH_AND_CACHES;
    pqrig_set_field(&RCC_CFGR, SOURCE, SOURCE_PLL);
    pqrig_await_field(&RCC_CFGR, SOURCE_IN_USE, SOURCE_PLL << 2);
}
