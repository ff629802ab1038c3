/* The bus beyond RAM, as the core and the debugger see it, and the core's own registers on it. */
#include <string.h>

#include "soc.h"

#define PRIVATE_BUS 0xE0000000u

/* By their offsets on the private bus. The core's `devices` have CPACR, DEMCR and CYCCNT. */
enum {
    FP_CTRL = 0x2000,
    CPUID = 0xED00,
    ICSR = 0xED04,
    VTOR = 0xED08,
    AIRCR = 0xED0C,
    CFSR = 0xED28,
    HFSR = 0xED2C,
    DFSR = 0xED30,
    MMFAR = 0xED34,
    BFAR = 0xED38,
    MPU_CTRL = 0xED94,
    MPU_RNR = 0xED98,
    MPU_RBAR = 0xED9C,
    MPU_RASR = 0xEDA0,
    DHCSR = 0xEDF0,
    DCRSR = 0xEDF4,
    DCRDR = 0xEDF8,
    MVFR0 = 0xEF40,
    MVFR1 = 0xEF44,
    PRIVATE_BYTES = 0x100000,
};

enum { AIRCR_KEY = 0x05FA, REQUEST_RESET = 1 << 2 };
enum { DHCSR_KEY = 0xA05F, DEBUG_ON = 1, HALT = 2, STEP = 4 };
enum { REGISTER_READY = 1 << 16, IS_HALTED = 1 << 17, IS_ASLEEP = 1 << 18, IS_LOCKED = 1 << 19 };
enum { WAS_RESET = 1 << 25 };
enum { SELECT_XPSR = 16, SELECT_MSP, SELECT_PSP, SELECT_SPECIAL = 20, SELECT_FPSCR = 33 };
enum { SELECT_S0 = 64, SELECTOR = 0x7F, SELECTOR_WRITES = 1 << 16 };
enum { MPU_ON = 1, MPU_BACKGROUND = 4, REGION_ON = 1, REGION_NUMBER_GIVEN = 16 };

/* The time that the core gets for each access by the debugger: about what a word takes on a real
 * link. A look at DHCSR stands for a round trip, in which the debugger waits for the core. */
enum { ACCESS_INSTRUCTIONS = 2 * BLOCK_INSTRUCTIONS, POLL_INSTRUCTIONS = 50000 };

Chip chip;

Response constant(Access *access, uint32_t word) {
    if (!access->writes)
        access->value = word >> 8 * (access->address % 4) & UINT32_MAX >> (32 - 8 * access->bytes);
    return DONE;
}

Response plain(Access *access, uint32_t *word) {
    if (access->writes)
        memcpy((uint8_t *)word + access->address % 4, &access->value, access->bytes);
    return constant(access, *word);
}

static Response cleared_by_ones(Access *access, uint32_t *word) {
    if (access->writes)
        *word &= ~access->value;
    return constant(access, *word);
}

void erase_flash(uint32_t offset, uint32_t size) {
    if (offset < flash()->size && size <= flash()->size - offset)
        memset(flash()->bytes + offset, 0xFF, size);
    chip.cpu.cache.stale = true;
}

void program_flash(Region *region, const Access *access) {
    uint32_t value = access->value;
    if (chip.defects.bad_flash_writes) {
        chip.defects.bad_flash_writes--;
        value ^= 1;
    }
    for (unsigned i = 0; i < access->bytes; i++)
        region->bytes[access->address - region->base + i] &= value >> 8 * i;
    chip.tally.bytes_programmed += access->bytes;
    chip.cpu.cache.stale |= region->code_end != 0;
}

Response refuse_option_write(const Access *access) {
    chip.cause = OPTIONS_WRITTEN;
    chip.tally.option_address = access->address;
    return REFUSED;
}

static Response halting_control(Access *access) {
    if (!access->writes) {
        static const uint32_t status[] = {
            [HALTED] = HALT | IS_HALTED, IS_ASLEEP, IS_LOCKED, WAS_RESET};
        uint32_t word = status[chip.state] | REGISTER_READY | chip.debug.enabled |
                        chip.debug.was_reset * WAS_RESET;
        chip.debug.was_reset = false;
        return constant(access, word);
    }
    if (access->value >> 16 != DHCSR_KEY)
        return DONE;
    chip.debug.enabled = access->value & DEBUG_ON;
    if (chip.debug.enabled && access->value & HALT) {
        if (chip.state != HALTED && chip.state != IN_RESET)
            halt_core(HALTED_ON_REQUEST);
    } else if (chip.state == HALTED) {
        chip.state = RUNNING;
        if (access->value & STEP) {
            run_instructions(1);
            halt_core(HALTED_ON_REQUEST);
        }
    }
    return DONE;
}

/* PRIMASK, BASEPRI, FAULTMASK and CONTROL share a word. */
static void transfer_special_registers(bool writes, uint32_t *data) {
    Cpu *cpu = &chip.cpu;
    uint32_t *const fields[] = {&cpu->primask, &cpu->basepri, &cpu->faultmask, &cpu->control};
    for (unsigned i = 0; i < 4; i++) {
        uint8_t *byte = (uint8_t *)data + i;
        *fields[i] = *byte = writes ? *byte : *fields[i];
    }
}

static void transfer_register(uint32_t selector, bool writes) {
    Cpu *cpu = &chip.cpu;
    uint32_t *data = &chip.debug.register_data, number = selector;
    if (selector == SELECT_SPECIAL)
        return transfer_special_registers(writes, data);
    if (selector == SELECT_MSP || selector == SELECT_PSP) {
        bool in_use = (selector == SELECT_PSP) == !!(cpu->control & CONTROL_PROCESS_STACK);
        uint32_t *sp = in_use ? &cpu->r[SP] : &cpu->other_sp;
        *sp = *data = writes ? *data & ~3u : *sp;
        return;
    }
    if (selector == SELECT_FPSCR)
        number = HOST_FPSCR;
    else if (selector - SELECT_S0 < 32)
        number = HOST_S0 + selector - SELECT_S0;
    else if (selector > SELECT_XPSR)
        return;
    if (writes)
        cpu_set_register(cpu, number, *data);
    else
        *data = cpu_register(cpu, number) | (selector == SELECT_XPSR ? chip.system.exception : 0);
}

static Response core_register(Access *access) {
    __auto_type system = &chip.system;
    switch ((access->address - PRIVATE_BUS) & ~3u) {
    case FP_CTRL: /* a breakpoint unit that can be enabled, but has no comparators */
        if (access->writes)
            chip.debug.breakpoints_on = access->value & 1;
        return constant(access, chip.debug.breakpoints_on);
    case CPUID:
        return constant(access, 0x410FC241); /* a Cortex-M4, r0p1 */
    case MVFR0:
        return constant(access, 0x10110021); /* single precision */
    case MVFR1:
        return constant(access, 0x11000011);
    case ICSR:
        return constant(access, system->exception);
    case VTOR:
        return plain(access, &system->vector_table);
    case AIRCR:
        if (!access->writes || access->value >> 16 != AIRCR_KEY || !(access->value & REQUEST_RESET))
            return constant(access, 0);
        chip.cause = RESET_REQUESTED;
        return REFUSED;
    case CFSR:
        return cleared_by_ones(access, &system->fault_status);
    case HFSR:
        return cleared_by_ones(access, &system->hard_fault_status);
    case DFSR:
        return cleared_by_ones(access, &chip.debug.halt_reasons);
    case MMFAR:
    case BFAR:
        return plain(access, &system->fault_address);
    case MPU_CTRL:
        return plain(access, &system->mpu_control);
    case MPU_RNR:
        return plain(access, &system->mpu_number);
    case MPU_RBAR:
        if (access->writes && access->value & REGION_NUMBER_GIVEN)
            system->mpu_number = access->value;
        return plain(access, &system->mpu_base[system->mpu_number % MPU_REGIONS]);
    case MPU_RASR:
        return plain(access, &system->mpu_attributes[system->mpu_number % MPU_REGIONS]);
    case DHCSR:
        return halting_control(access);
    case DCRSR:
        if (access->writes && chip.state == HALTED)
            transfer_register(access->value & SELECTOR, access->value & SELECTOR_WRITES);
        return constant(access, 0);
    case DCRDR:
        return plain(access, &chip.debug.register_data);
    default:
        return NOT_MINE;
    }
}

/* For privileged code. The region with the highest number decides. */
static bool mpu_permits(const Access *access) {
    if (!(chip.system.mpu_control & MPU_ON) || access->address - PRIVATE_BUS < PRIVATE_BYTES)
        return true;
    for (unsigned number = MPU_REGIONS; number--;) {
        uint32_t attributes = chip.system.mpu_attributes[number], rights = attributes >> 24 & 7;
        uint64_t size = 2ull << (attributes >> 1 & 31);
        uint64_t offset = access->address - (chip.system.mpu_base[number] & ~(size - 1) & ~31u);
        if (attributes & REGION_ON && offset < size && !(attributes >> (8 + 8 * offset / size) & 1))
            return rights != 0 && !(access->writes && rights > 3);
    }
    return chip.system.mpu_control & MPU_BACKGROUND;
}

static Response overlay(Access *access) {
    for (unsigned i = 0; i < chip.defects.overlay_count; i++)
        if (chip.defects.overlays[i].address == (access->address & ~3u))
            return plain(access, &chip.defects.overlays[i].word);
    return NOT_MINE;
}

/* What is not modelled on the private bus reads as zero. */
static bool reach_device(Access *access) {
    Devices *devices = &chip.cpu.devices;
    Response response = overlay(access) ?: core_register(access) ?: chip.family->access(access);
    if (response != NOT_MINE)
        return response == DONE;
    if (access->writes
            ? devices_write(devices, access->now, access->address, access->bytes, access->value)
            : devices_read(devices, access->now, access->address, access->bytes, &access->value))
        return true;
    return access->address - PRIVATE_BUS < PRIVATE_BYTES && constant(access, 0);
}

/* The MPU is not asked about RAM, nor about reading flash: the core does those by itself. */
static bool core_access(Access *access) {
    if (access->address - (PRIVATE_BUS + DHCSR) < DCRDR - DHCSR) /* these are the debugger's */
        return constant(access, 0);
    if (mpu_permits(access))
        return reach_device(access);
    chip.cause = PROTECTED;
    return false;
}

static bool core_read(__attribute__((unused)) Cpu *cpu, uint64_t now, uint32_t address,
                      unsigned bytes, uint32_t *value) {
    Access access = {address, 0, bytes, false, now};
    bool done = core_access(&access);
    *value = access.value;
    return done;
}

static bool core_write(__attribute__((unused)) Cpu *cpu, uint64_t now, uint32_t address,
                       unsigned bytes, uint32_t value) {
    return core_access(&(Access){address, value, bytes, true, now});
}

const SystemBus system_bus = {core_read, core_write};

/* Each access takes a cycle from a core that is running, so that any during a timed call shows. */
bool debugger_access(Access *access) {
    Cpu *cpu = &chip.cpu;
    bool polls = access->address == PRIVATE_BUS + DHCSR && !access->writes;
    run_instructions(polls ? POLL_INSTRUCTIONS : ACCESS_INSTRUCTIONS);
    cpu->cycles += chip.state == RUNNING;
    chip.tally.debugger_accesses++;

    if (chip.state == IN_RESET && access->address - PRIVATE_BUS >= PRIVATE_BYTES)
        return constant(access, 0);
    if (memory_covers(&cpu->memory, access->address, access->bytes, access->writes)) {
        if (access->writes) {
            cpu->cache.stale |=
                memory_write(&cpu->memory, access->address, &access->value, access->bytes);
        } else {
            access->value = 0;
            memory_read(&cpu->memory, access->address, &access->value, access->bytes);
        }
        return true;
    }
    access->now = cpu->cycles;
    chip.cause = NO_CAUSE;
    bool done = reach_device(access);
    if (chip.cause == RESET_REQUESTED)
        reset_chip();
    return done || chip.cause == RESET_REQUESTED;
}
