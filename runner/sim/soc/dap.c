/* The debug port, and behind it the access port through which a debugger reaches the bus. */
#include "soc.h"

enum { DP_ID = 0x2BA01477, AHB_AP_ID = 0x24770011 };
enum { STICKY_ERROR = 1 << 5, ABORT_CLEARS_ERROR = 1 << 2, POWER_REQUESTS = 5 << 28 };
enum { AP_CONTROL = 0, AP_ADDRESS = 4, AP_DATA = 12, AP_BANKED_DATA = 0x10, AP_ID = 0xFC };
enum { SIZE = 7, INCREMENTS = 1 << 4, DEVICE_ENABLED = 1 << 6 };
enum { WRAP_BYTES = 4096 }; /* the address counts up within a block of this size */

static uint32_t control, selected, read_buffer, access_control, access_address;

bool dap_has_error(void) { return control & STICKY_ERROR; }

/* Data travels on the byte lanes of its address. */
static uint32_t transfer(uint32_t address, bool writes, uint32_t value) {
    unsigned bytes = 1 << (access_control & SIZE), lane = 8 * (address % 4);
    Access access = {address, value >> lane, bytes, writes, 0};
    if (bytes > 4 || address % bytes || chip.defects.debug_locked || !debugger_access(&access))
        control |= STICKY_ERROR;
    return access.value << lane;
}

static uint32_t access_port(uint32_t address, bool writes, uint32_t value) {
    if (selected >> 24 || dap_has_error())
        return 0;
    if ((address & ~12u) == AP_BANKED_DATA)
        return transfer((access_address & ~15u) | (address & 12), writes, value);
    switch (address) {
    case AP_CONTROL:
        access_control = writes ? value & (SIZE | INCREMENTS) : access_control;
        return access_control | DEVICE_ENABLED;
    case AP_ADDRESS:
        return access_address = writes ? value : access_address;
    case AP_DATA:
        value = transfer(access_address, writes, value);
        if (access_control & INCREMENTS)
            access_address = access_address / WRAP_BYTES * WRAP_BYTES +
                             (access_address + (1 << (access_control & SIZE))) % WRAP_BYTES;
        return value;
    case AP_ID:
        return AHB_AP_ID;
    default:
        return 0;
    }
}

/* JTAG clears an error by writing it back, and SWD through ABORT. */
static void write_debug_port(uint32_t address, uint32_t value) {
    if (address == DP_ABORT && value & ABORT_CLEARS_ERROR)
        control &= ~STICKY_ERROR;
    if (address == DP_CONTROL)
        control = (value & POWER_REQUESTS) | (control & STICKY_ERROR & ~value);
    if (address == DP_SELECT)
        selected = value;
}

uint32_t dap_access(bool to_access_port, uint32_t address, bool writes, uint32_t value) {
    if (to_access_port) {
        value = access_port((selected & 0xF0) | address, writes, value);
        return read_buffer = writes ? read_buffer : value;
    }
    if (writes)
        write_debug_port(address, value);
    switch (address) {
    case DP_CONTROL: /* each request for power has its acknowledgement in the next bit */
        return control | (control & POWER_REQUESTS) << 1;
    case DP_SELECT:
        return selected;
    case DP_READ_BUFFER:
        return read_buffer;
    default:
        return DP_ID;
    }
}
