/* The nRF52840: its flash controller, identity, crystal and TIMER0, and QSPI with the MX25R6435F
 * of Nordic's development kit. Addresses and bits are those of Nordic's nrf52840.svd. An operation
 * takes no time. */
#include <string.h>

#include "soc.h"

enum {
    FICR = 0x10000000,
    UICR = 0x10001000,
    CLOCK = 0x40000000,
    TIMER = 0x40008000,
    WATCHDOG = 0x40010000,
    NVMC = 0x4001E000,
    QSPI = 0x40029000,
    GPIO = 0x50000000,
    BLOCK_SIZE = 0x1000,
};
enum { XIP = 0x12000000, PAGE_BYTES = 4096 };

/* By their offsets. */
enum { CRYSTAL_START = 0, CRYSTAL_STARTED = 0x100 };
enum { TIMER_START = 0, TIMER_CLEAR = 0xC, TIMER_CAPTURE = 0x40, TIMER_WIDTH = 0x508 };
enum { TIMER_PRESCALER = 0x510, TIMER_CAPTURED = 0x540 };
enum { NVMC_READY = 0x400, NVMC_CONFIG = 0x504, NVMC_ERASE_PAGE = 0x508, NVMC_ERASE_ALL = 0x50C };
enum { NVMC_ERASE_UICR = 0x514 };
enum { QSPI_ACTIVATE = 0, QSPI_WRITE = 8, QSPI_ERASE = 0xC, QSPI_READY = 0x100, QSPI_ON = 0x500 };
enum { QSPI_WRITE_TO = 0x510, QSPI_WRITE_FROM = 0x514, QSPI_WRITE_COUNT = 0x518 };
enum { QSPI_ERASE_AT = 0x51C, QSPI_ERASE_SIZE = 0x520, QSPI_PINS = 0x524 };
enum { QSPI_COMMAND = 0x634, QSPI_COMMAND_DATA = 0x638 };

enum { MAY_WRITE = 1, MAY_ERASE = 2 };
enum { WRITE_STATUS = 1, READ_STATUS = 5, WITH_WRITE_ENABLE = 1 << 15, QUAD_ENABLED = 0x40 };

typedef uint32_t Registers[BLOCK_SIZE / 4];
#define AT(registers, offset) (registers)[(offset) / 4]

static struct {
    Registers clock, timer, watchdog, nvmc, qspi, gpio;
    bool timer_runs, qspi_active;
    uint64_t timer_start;
} state;

static uint8_t external_status; /* not volatile */

static Region *external_flash(void) {
    for (Region *region = flash(); region < flash() + chip.cpu.memory.count; region++)
        if (region->base == XIP)
            return region;
    return NULL;
}

/* The window exists only while QSPI is active, and the flash answers on four lines. */
static void update_window(void) {
    static uint32_t size;
    Region *window = external_flash();
    if (!window)
        return;
    size = size ?: window->size;
    bool open = state.qspi_active && external_status & QUAD_ENABLED;
    window->size = window->direct_read_size = open ? size : 0;
}

static void reset(void) {
    memset(&state, 0, sizeof state);
    update_window();
}

static Response identity(Access *access, uint32_t offset) {
    static const uint32_t words[] = {
        [0x10 / 4] = PAGE_BYTES, [0x14 / 4] = 256,         /* pages */
        [0x100 / 4] = 0x52840,   [0x104 / 4] = 0x41414430, /* "AAD0" */
        [0x108 / 4] = 0x2004,    [0x10C / 4] = 256,        /* KiB of RAM */
        [0x110 / 4] = 1024,
    };
    return constant(access, offset < sizeof words ? AT(words, offset) : 0);
}

/* It ticks at a quarter of the core's clock, before its prescaler. */
static void timer_task(uint32_t task, uint64_t now) {
    static const uint32_t masks[] = {0xFFFF, 0xFF, 0xFFFFFF, UINT32_MAX};
    if (task == TIMER_CLEAR || (task == TIMER_START && !state.timer_runs))
        state.timer_start = now;
    state.timer_runs |= task == TIMER_START;
    uint64_t ticks = (now - state.timer_start) / 4 >> (AT(state.timer, TIMER_PRESCALER) & 15);
    if (task == TIMER_CAPTURE && state.timer_runs)
        AT(state.timer, TIMER_CAPTURED) = ticks & masks[AT(state.timer, TIMER_WIDTH) % 4];
}

static Response flash_controller(Access *access, uint32_t offset) {
    if (offset == NVMC_READY)
        return constant(access, 1);
    if (access->writes && (offset == NVMC_ERASE_ALL || offset == NVMC_ERASE_UICR))
        return refuse_option_write(access);
    if (access->writes && offset == NVMC_ERASE_PAGE && AT(state.nvmc, NVMC_CONFIG) == MAY_ERASE)
        erase_flash(access->value / PAGE_BYTES * PAGE_BYTES, PAGE_BYTES);
    return plain(access, &AT(state.nvmc, offset));
}

static bool is_wired(void) {
    static const uint32_t pins[] = {19, 17, 0, 20, 21, 22, 23}; /* SCK, CSN, a gap, IO0 to IO3 */
    return !memcmp(&AT(state.qspi, QSPI_PINS), pins, sizeof pins);
}

static void write_external(Region *window) {
    uint32_t to = AT(state.qspi, QSPI_WRITE_TO), from = AT(state.qspi, QSPI_WRITE_FROM);
    uint32_t count = AT(state.qspi, QSPI_WRITE_COUNT) & 0x3FFFC;
    if ((to | from) % 4 || !memory_covers(&chip.cpu.memory, from, count, true) || !window->size)
        return;
    for (uint32_t done = 0; done < count; done += 4) {
        Access word = {.address = XIP + (to + done) % window->size, .bytes = 4};
        memory_read(&chip.cpu.memory, from + done, &word.value, 4);
        program_flash(window, &word);
    }
}

static void erase_external(Region *window) {
    uint32_t size = AT(state.qspi, QSPI_ERASE_SIZE) ? 1 << 16 : 1 << 12;
    if (window->size)
        memset(window->bytes + AT(state.qspi, QSPI_ERASE_AT) % window->size / size * size, 0xFF,
               size);
}

static void command_external(uint32_t command) {
    uint32_t *data = &AT(state.qspi, QSPI_COMMAND_DATA);
    if ((uint8_t)command == WRITE_STATUS && command & WITH_WRITE_ENABLE)
        external_status = *data & QUAD_ENABLED;
    if ((uint8_t)command == READ_STATUS)
        *data = external_status;
}

/* What cannot be done never becomes ready. */
static void qspi_task(uint32_t task, uint32_t value) {
    Region *window = external_flash();
    if (task == QSPI_ACTIVATE)
        state.qspi_active = window && AT(state.qspi, QSPI_ON) && is_wired();
    if (!state.qspi_active)
        return;
    if (task == QSPI_WRITE)
        write_external(window);
    else if (task == QSPI_ERASE)
        erase_external(window);
    else if (task == QSPI_COMMAND)
        command_external(value);
    else if (task != QSPI_ACTIVATE)
        return;
    AT(state.qspi, QSPI_READY) = 1;
    update_window();
}

static Response access_nrf52(Access *access) {
    uint32_t offset = access->address % BLOCK_SIZE & ~3u;
    if (access->address < flash()->size) {
        if (access->bytes != 4)
            return REFUSED;
        if (AT(state.nvmc, NVMC_CONFIG) == MAY_WRITE)
            program_flash(flash(), access);
        return DONE;
    }
    switch (access->address / BLOCK_SIZE * BLOCK_SIZE) {
    case FICR:
        return identity(access, offset);
    case UICR:
        return access->writes ? refuse_option_write(access) : constant(access, UINT32_MAX);
    case CLOCK:
        AT(state.clock, CRYSTAL_STARTED) |= access->writes && offset == CRYSTAL_START;
        return plain(access, &AT(state.clock, offset));
    case TIMER:
        if (access->writes)
            timer_task(offset, access->now);
        return plain(access, &AT(state.timer, offset));
    case WATCHDOG:
        return plain(access, &AT(state.watchdog, offset));
    case NVMC:
        return flash_controller(access, offset);
    case QSPI:
        if (access->writes)
            qspi_task(offset, access->value);
        return plain(access, &AT(state.qspi, offset));
    case GPIO:
        return plain(access, &AT(state.gpio, offset));
    default:
        return NOT_MINE;
    }
}

const Family nrf52840 = {"nrf52840", 0, reset, access_nrf52};
