/* The program's loads and stores. The usual one is aligned and goes to the region that its step
 * used last time; it is done here. All others go through bus.c. */
#pragma once

#include <string.h>

#include "cpu.h"

/* These do, check and price any access of 1, 2 or 4 bytes. An instruction waits for its bank
 * once; that is charged with its `last` access, after which it cannot fault. */
uint32_t bus_read(Cpu *cpu, Step *step, uint32_t address, unsigned bytes, bool last);
void bus_write(Cpu *cpu, Step *step, uint32_t address, unsigned bytes, uint32_t value, bool last);

/* Returns the cycles that it takes. */
INLINE int enter_bank(Cpu *cpu, const Step *step, uint32_t bank, unsigned latency) {
    bool same_bank = bank == cpu->last_bank;
    cpu->last_bank = bank;
    return bank_cycles(step->overlap, same_bank, latency);
}

/* A store belongs to the stack if it goes through SP, or to free memory, as painting would show. */
INLINE bool deepens_stack(const Cpu *cpu, const Step *step, uint32_t first, uint32_t last) {
    return first < cpu->stack_low && (last >= cpu->stack_limit || step->insn.rn == SP);
}

INLINE bool within(const Region *region, uint32_t size, uint32_t address, unsigned bytes) {
    return (uint64_t)(address - region->base) + bytes <= size &&
           address % (bytes < 4 ? bytes : 4) == 0;
}

INLINE bool reads_directly(const Step *step, uint32_t address, unsigned bytes) {
    return within(step->region, step->region->direct_read_size, address, bytes);
}

INLINE bool writes_directly(const Cpu *cpu, const Step *step, uint32_t address, unsigned bytes) {
    return within(step->region, step->region->direct_write_size, address, bytes) &&
           !deepens_stack(cpu, step, address, address + bytes - 1);
}

/* Prices an access that one of the two above has allowed, and gives its bytes. It need not name
 * the cause, since a detailed profile allows none. */
INLINE uint8_t *direct_access(Cpu *cpu, const Step *step, uint32_t address, bool reads) {
    const Region *region = step->region;
    cpu->cycles += enter_bank(cpu, step, region->bank, reads ? region->read_latency : 0);
    return region->bytes + (address - region->base);
}
