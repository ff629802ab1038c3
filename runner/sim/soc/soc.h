/* All of a chip that is not its core, so that a debugger can take it for a real one.
 *
 *   adapter.c   a Bus Pirate on a terminal: the one adapter of OpenOCD 0.12 that has both JTAG
 *               and SWD, and needs no USB
 *   jtag.c      the scan chain of an STM32
 *   dap.c       the debug port, and its access port to memory
 *   system.c    the bus, the system control space and the MPU
 *   run.c       running, halting, exceptions and reset
 *   stm32.c, nrf52.c   flash controllers, identity and other peripherals
 *
 * Registers of the core follow the "ARMv7-M Architecture Reference Manual" (DDI 0403), and those
 * of the debug port the "Arm Debug Interface Architecture Specification" (ADIv5, IHI 0031). */
#pragma once

#include "../cpu/cpu.h"

/* One access by the core or by the debugger. A read leaves its result in `value`. */
typedef struct {
    uint32_t address, value;
    unsigned bytes;
    bool writes;
    uint64_t now;
} Access;

typedef enum { NOT_MINE, DONE, REFUSED } Response;

typedef struct {
    const char *name;
    uint32_t boundary_scan_id;
    void (*reset)(void);
    Response (*access)(Access *access);
} Family;

extern const Family stm32f407, stm32l4r5, nrf52840;

typedef enum { RUNNING, HALTED, ASLEEP, LOCKED_UP, IN_RESET } RunState;

enum { MPU_REGIONS = 8, OVERLAYS = 16 };

typedef struct {
    Cpu cpu; /* its first region is the flash */
    const Family *family;
    RunState state;
    /* Why the bus has refused the core's last access, if not for want of anything there. */
    enum { NO_CAUSE, PROTECTED, RESET_REQUESTED, OPTIONS_WRITTEN } cause;

    struct { /* cleared by a reset */
        uint32_t exception, vector_table;
        uint32_t fault_status, hard_fault_status, fault_address;
        uint32_t mpu_control, mpu_number, mpu_base[MPU_REGIONS], mpu_attributes[MPU_REGIONS];
    } system;
    struct { /* kept by a reset */
        bool enabled, was_reset, breakpoints_on, pins_taken;
        uint32_t halt_reasons, register_data;
    } debug;
    struct { /* what the host may ask to go wrong */
        uint32_t bad_flash_writes;
        bool debug_locked;
        bool takes_debug_pins; /* as firmware may, whenever it runs on from a reset */
        struct {
            uint32_t address, word;
        } overlays[OVERLAYS]; /* plain registers, in place of the chip's own */
        unsigned overlay_count;
    } defects;
    struct {
        uint32_t option_address; /* of the last attempt on the option bytes */
        uint64_t bytes_programmed, debugger_accesses;
    } tally;
} Chip;

extern Chip chip;

INLINE Region *flash(void) { return &chip.cpu.memory.regions[0]; }

/* An access to a register that holds what is written, and to one that cannot be written. */
Response plain(Access *access, uint32_t *word);
Response constant(Access *access, uint32_t word);

/* system.c */
extern const SystemBus system_bus;
bool debugger_access(Access *access);
/* For a flash controller. Programming can only clear bits. */
void erase_flash(uint32_t offset, uint32_t size);
void program_flash(Region *region, const Access *access);
/* Option bytes can lock a chip for good, so an attempt on them goes no further. */
Response refuse_option_write(const Access *access);

/* run.c */
enum { HALTED_ON_REQUEST = 1, HALTED_AT_BREAKPOINT = 2, HALTED_AT_RESET = 8 };
void reset_chip(void);
void drive_reset_pin(bool asserted);
void halt_core(uint32_t reason);
void run_instructions(uint64_t budget);
void run_cycles(uint64_t cycles);

/* dap.c. `address` is that of a register within its bank; a read gives its value at once. */
enum { DP_ABORT = 0, DP_CONTROL = 4, DP_SELECT = 8, DP_READ_BUFFER = 12 };
bool dap_has_error(void);
uint32_t dap_access(bool to_access_port, uint32_t address, bool writes, uint32_t value);

/* jtag.c. One clock; returns TDO as it was before the edge. */
bool jtag_clock(bool tms, bool tdi);

/* adapter.c */
void adapter_restart(void);
void adapter_serve(int terminal);
