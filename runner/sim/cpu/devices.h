/* Memory-mapped registers: the core's FPU switch and cycle counter, an STM32 timer, and blocks of
 * plain registers. `now` is always the core's cycle count. */
#pragma once

#include "insn.h"

enum { MAX_BLOCKS = 16, MAX_BLOCK_BYTES = 4096, MAX_MIRRORS = 32 };

typedef struct {
    uint32_t base, size;
    uint32_t words[MAX_BLOCK_BYTES / 4], reset_words[MAX_BLOCK_BYTES / 4];
} RegisterBlock;

/* The `ready` field of a plain register reads as its `enable` field, but as zero while any of
 * the bits `needed` are clear in the one at `needed_address`. */
typedef struct {
    uint32_t address, enable, ready;
    uint32_t needed_address, needed;
} Mirror;

typedef struct {
    uint32_t base;                    /* zero if there is no timer */
    uint32_t gate_address, gate_mask; /* the bit of a plain register that gives it a clock */
    struct {
        uint32_t control, count, reload;
        uint32_t prescaler, next_prescaler;
        uint32_t phase; /* cycles since the last tick */
    } state;
} Timer;

typedef struct {
    uint64_t updated; /* the cycle up to which the counters have counted */
    uint32_t cpacr, demcr, dwt_control, cycle_count;
    Timer timer;
    RegisterBlock blocks[MAX_BLOCKS];
    Mirror mirrors[MAX_MIRRORS];
    unsigned block_count, mirror_count;
} Devices;

/* Each returns NULL, or why it cannot be done. */
const char *devices_add_block(Devices *devices, uint32_t base, uint32_t size);
const char *devices_preset(Devices *devices, uint32_t address, uint32_t reset_value);
const char *devices_add_mirror(Devices *devices, Mirror mirror);
const char *devices_add_timer(Devices *devices, uint32_t base, uint32_t gate_address,
                              uint32_t gate_mask);

void devices_reset(Devices *devices);
/* An aligned access of 1, 2 or 4 bytes. False if no register is there. */
bool devices_read(Devices *devices, uint64_t now, uint32_t address, unsigned bytes,
                  uint32_t *value);
bool devices_write(Devices *devices, uint64_t now, uint32_t address, unsigned bytes,
                   uint32_t value);
/* Lets this many cycles pass for the counters that are running. */
void devices_advance(Devices *devices, uint64_t cycles);

/* Bit 20 grants privileged code coprocessor 10, and bit 22 coprocessor 11. */
INLINE bool fpu_enabled(const Devices *devices) { return (devices->cpacr >> 20 & 5) == 5; }
