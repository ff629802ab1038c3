#include "devices.h"

#include <stddef.h>
#include <string.h>

#define CPACR      0xE000ED88u
#define DEMCR      0xE000EDFCu
#define DWT_CTRL   0xE0001000u
#define DWT_CYCCNT 0xE0001004u

enum {
    CPACR_FPU = 0xF << 20,
    DEMCR_TRCENA = 1 << 24,
    DWT_CYCCNTENA = 1,
    DWT_FOUR_COMPARATORS = 4 << 28
};
enum { TIM_CR1 = 0, TIM_EGR = 0x14, TIM_CNT = 0x24, TIM_PSC = 0x28, TIM_ARR = 0x2C };
enum { TIM_CR1_CEN = 1, TIM_EGR_UG = 1 };

static RegisterBlock *block_holding(Devices *devices, uint32_t address) {
    for (unsigned i = 0; i < devices->block_count; i++)
        if (address - devices->blocks[i].base < devices->blocks[i].size && address % 4 == 0)
            return &devices->blocks[i];
    return NULL;
}

static uint32_t *plain_register(Devices *devices, uint32_t address) {
    RegisterBlock *block = block_holding(devices, address);
    return block ? &block->words[(address - block->base) / 4] : NULL;
}

static void apply_mirrors(Devices *devices) {
    for (unsigned i = 0; i < devices->mirror_count; i++) {
        Mirror mirror = devices->mirrors[i];
        uint32_t *word = plain_register(devices, mirror.address);
        uint32_t field = (*word & mirror.enable) >> __builtin_ctz(mirror.enable);
        if (~*plain_register(devices, mirror.needed_address) & mirror.needed)
            field = 0;
        *word = (*word & ~mirror.ready) | (field << __builtin_ctz(mirror.ready) & mirror.ready);
    }
}

const char *devices_add_block(Devices *devices, uint32_t base, uint32_t size) {
    if (devices->block_count == MAX_BLOCKS)
        return "there are more than 16 register blocks";
    if (!size || size > MAX_BLOCK_BYTES || base % 4 || size % 4 || base + size < base)
        return "a register block must be whole words, and at most 4 KiB";
    for (unsigned i = 0; i < devices->block_count; i++)
        if (base < devices->blocks[i].base + devices->blocks[i].size &&
            devices->blocks[i].base < base + size)
            return "it overlaps another register block";
    devices->blocks[devices->block_count].base = base;
    devices->blocks[devices->block_count++].size = size;
    return NULL;
}

const char *devices_preset(Devices *devices, uint32_t address, uint32_t reset_value) {
    RegisterBlock *block = block_holding(devices, address);
    if (!block)
        return "a reset value is for no register of a block";
    *plain_register(devices, address) = block->reset_words[(address - block->base) / 4] =
        reset_value;
    apply_mirrors(devices);
    return NULL;
}

const char *devices_add_mirror(Devices *devices, Mirror mirror) {
    if (devices->mirror_count == MAX_MIRRORS)
        return "there are more than 32 mirrors";
    if (!plain_register(devices, mirror.address) ||
        !plain_register(devices, mirror.needed_address) || !mirror.enable || !mirror.ready)
        return "a mirror needs a register of a block and two fields of it";
    devices->mirrors[devices->mirror_count++] = mirror;
    apply_mirrors(devices);
    return NULL;
}

const char *devices_add_timer(Devices *devices, uint32_t base, uint32_t gate_address,
                              uint32_t gate_mask) {
    if (!base || base % 4 || !plain_register(devices, gate_address) || !gate_mask)
        return "a timer needs an address, and a bit of a register block to switch it on";
    devices->timer = (Timer){base, gate_address, gate_mask, {.reload = UINT32_MAX}};
    return NULL;
}

void devices_reset(Devices *devices) {
    devices->updated = 0;
    devices->cpacr = devices->demcr = devices->dwt_control = devices->cycle_count = 0;
    memset(&devices->timer.state, 0, sizeof devices->timer.state);
    devices->timer.state.reload = UINT32_MAX;
    for (unsigned i = 0; i < devices->block_count; i++)
        memcpy(devices->blocks[i].words, devices->blocks[i].reset_words, MAX_BLOCK_BYTES);
    apply_mirrors(devices);
}

static bool timer_has_clock(Devices *devices) {
    const Timer *timer = &devices->timer;
    return timer->base && *plain_register(devices, timer->gate_address) & timer->gate_mask;
}

/* An update event restarts the count, and only then does a new prescaler take effect. */
static void update_timer(Timer *timer) {
    timer->state.count = timer->state.phase = 0;
    timer->state.prescaler = timer->state.next_prescaler;
}

/* It counts up at the core's clock, as it does in both STM32s' benchmark set-ups. */
static void advance_timer(Timer *timer, uint64_t cycles) {
    __auto_type state = &timer->state;
    uint64_t last = state->count > state->reload ? UINT32_MAX : state->reload;
    uint64_t until_update = (last - state->count + 1) * (state->prescaler + 1) - state->phase;
    if (cycles >= until_update) {
        update_timer(timer);
        cycles = (cycles - until_update) % (((uint64_t)state->reload + 1) * (state->prescaler + 1));
    }
    cycles += state->phase;
    state->count += cycles / (state->prescaler + 1);
    state->phase = cycles % (state->prescaler + 1);
}

void devices_advance(Devices *devices, uint64_t cycles) {
    if (devices->demcr & DEMCR_TRCENA && devices->dwt_control & DWT_CYCCNTENA)
        devices->cycle_count += cycles;
    if (timer_has_clock(devices) && devices->timer.state.control & TIM_CR1_CEN)
        advance_timer(&devices->timer, cycles);
}

static void catch_up(Devices *devices, uint64_t now) {
    if (now > devices->updated) {
        devices_advance(devices, now - devices->updated);
        devices->updated = now;
    }
}

/* A register: where its value is kept (NULL if it reads as zero), and the bits that can be set. */
typedef struct {
    bool exists;
    uint32_t *value, writable;
} Register;

static Register timer_register(Devices *devices, uint32_t offset) {
    __auto_type state = &devices->timer.state;
    Register found = offset == TIM_CR1   ? (Register){true, &state->control, 0xFFFF}
                     : offset == TIM_CNT ? (Register){true, &state->count, UINT32_MAX}
                     : offset == TIM_PSC ? (Register){true, &state->next_prescaler, 0xFFFF}
                     : offset == TIM_ARR ? (Register){true, &state->reload, UINT32_MAX}
                                         : (Register){offset == TIM_EGR, NULL, 0};
    return timer_has_clock(devices) ? found : (Register){found.exists, NULL, 0};
}

static Register find_register(Devices *devices, uint32_t address) {
    uint32_t dwt_writable = devices->demcr & DEMCR_TRCENA ? UINT32_MAX : 0;
    switch (address) {
    case CPACR:
        return (Register){true, &devices->cpacr, CPACR_FPU};
    case DEMCR:
        return (Register){true, &devices->demcr, UINT32_MAX};
    case DWT_CTRL:
        return (Register){true, &devices->dwt_control, dwt_writable >> 9};
    case DWT_CYCCNT:
        return (Register){true, &devices->cycle_count, dwt_writable};
    }
    if (devices->timer.base && address - devices->timer.base <= TIM_ARR)
        return timer_register(devices, address - devices->timer.base);
    uint32_t *word = plain_register(devices, address);
    return (Register){word != NULL, word, UINT32_MAX};
}

static uint32_t byte_mask(unsigned bytes) { return UINT32_MAX >> (32 - 8 * bytes); }

bool devices_read(Devices *devices, uint64_t now, uint32_t address, unsigned bytes,
                  uint32_t *value) {
    catch_up(devices, now);
    Register reg = find_register(devices, address & ~3u);
    uint32_t word = reg.value ? *reg.value : 0;
    if ((address & ~3u) == DWT_CTRL)
        word |= DWT_FOUR_COMPARATORS;
    *value = word >> 8 * (address % 4) & byte_mask(bytes);
    return reg.exists;
}

bool devices_write(Devices *devices, uint64_t now, uint32_t address, unsigned bytes,
                   uint32_t value) {
    catch_up(devices, now);
    Register reg = find_register(devices, address & ~3u);
    unsigned at = 8 * (address % 4);
    uint32_t mask = byte_mask(bytes) << at & reg.writable;
    if (reg.value)
        *reg.value = (*reg.value & ~mask) | (value << at & mask);
    if (timer_has_clock(devices) && address == devices->timer.base + TIM_EGR && value & TIM_EGR_UG)
        update_timer(&devices->timer);
    apply_mirrors(devices);
    return reg.exists;
}
