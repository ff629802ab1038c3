/* An STM32's two TAPs (IEEE 1149.1): from TDI, boundary scan, and then the debug port. */
#include "soc.h"

// clang-format off
typedef enum {
    RESET, IDLE,
    SELECT_DR, CAPTURE_DR, SHIFT_DR, EXIT1_DR, PAUSE_DR, EXIT2_DR, UPDATE_DR,
    SELECT_IR, CAPTURE_IR, SHIFT_IR, EXIT1_IR, PAUSE_IR, EXIT2_IR, UPDATE_IR,
} State;

/* With TMS low, and high. */
static const State successors[][2] = {
    [RESET]      = {IDLE, RESET},           [IDLE]       = {IDLE, SELECT_DR},
    [SELECT_DR]  = {CAPTURE_DR, SELECT_IR}, [SELECT_IR]  = {CAPTURE_IR, RESET},
    [CAPTURE_DR] = {SHIFT_DR, EXIT1_DR},    [CAPTURE_IR] = {SHIFT_IR, EXIT1_IR},
    [SHIFT_DR]   = {SHIFT_DR, EXIT1_DR},    [SHIFT_IR]   = {SHIFT_IR, EXIT1_IR},
    [EXIT1_DR]   = {PAUSE_DR, UPDATE_DR},   [EXIT1_IR]   = {PAUSE_IR, UPDATE_IR},
    [PAUSE_DR]   = {PAUSE_DR, EXIT2_DR},    [PAUSE_IR]   = {PAUSE_IR, EXIT2_IR},
    [EXIT2_DR]   = {SHIFT_DR, UPDATE_DR},   [EXIT2_IR]   = {SHIFT_IR, UPDATE_IR},
    [UPDATE_DR]  = {IDLE, SELECT_DR},       [UPDATE_IR]  = {IDLE, SELECT_DR},
};
// clang-format on

enum { PORT_IR_BITS = 4, PORT_ABORT = 8, PORT_DP = 10, PORT_AP = 11, PORT_IDCODE = 14 };
enum { BOUNDARY_IR_BITS = 5, BOUNDARY_IDCODE = 1 };
enum { PORT_ID = 0x4BA00477, ACCESS_BITS = 35, ACKNOWLEDGED = 2 };

typedef struct {
    uint64_t bits;
    unsigned length;
    uint32_t instruction;
} Tap;

static State state;
static Tap port, boundary;
static uint32_t last_read; /* each scan carries the result of the one before */

static void load(Tap *tap, uint64_t bits, unsigned length) {
    tap->bits = bits;
    tap->length = length;
}

static bool shift(Tap *tap, bool in) {
    bool out = tap->bits & 1;
    tap->bits = tap->bits >> 1 | (uint64_t)in << (tap->length - 1);
    return out;
}

static bool selects_access(void) {
    return port.instruction == PORT_ABORT || port.instruction == PORT_DP ||
           port.instruction == PORT_AP;
}

static void capture_data(void) {
    load(&port, 0, 1); /* any other instruction is BYPASS */
    load(&boundary, 0, 1);
    if (port.instruction == PORT_IDCODE)
        load(&port, PORT_ID, 32);
    if (selects_access())
        load(&port, (uint64_t)last_read << 3 | ACKNOWLEDGED, ACCESS_BITS);
    if (boundary.instruction == BOUNDARY_IDCODE)
        load(&boundary, chip.family->boundary_scan_id, 32);
}

/* From its lowest bit, an access is: whether it reads, two bits of address, and the data. */
static void update_data(void) {
    bool writes = !(port.bits & 1);
    if (!selects_access())
        return;
    uint32_t value =
        dap_access(port.instruction == PORT_AP, port.bits << 1 & 12, writes, port.bits >> 3);
    if (!writes)
        last_read = value;
}

bool jtag_clock(bool tms, bool tdi) {
    if (chip.debug.pins_taken)
        return true;
    bool tdo = false;
    switch (state) {
    case RESET:
        port.instruction = PORT_IDCODE;
        boundary.instruction = BOUNDARY_IDCODE;
        break;
    case CAPTURE_IR:
        load(&port, 1, PORT_IR_BITS);
        load(&boundary, 1, BOUNDARY_IR_BITS);
        break;
    case CAPTURE_DR:
        capture_data();
        break;
    case SHIFT_IR:
    case SHIFT_DR:
        tdo = shift(&port, shift(&boundary, tdi));
        break;
    default:
        break;
    }
    state = successors[state][tms];
    if (state == UPDATE_DR)
        update_data();
    if (state == UPDATE_IR) {
        port.instruction = port.bits;
        boundary.instruction = boundary.bits;
    }
    return tdo;
}
