/* 64 MHz from the crystal with the instruction cache on, and the kit's MX25R6435F behind QSPI. */
#include "port.h"

#define CRYSTAL_START     REGISTER(0x40000000)
#define CRYSTAL_STARTED   REGISTER(0x40000100)
#define ICACHECNF         REGISTER(0x4001e540)
#define CHIP_TYPE         REGISTER(0x10000130)
#define CHIP_REVISION     REGISTER(0x10000134)
#define UICR_APPROTECT    REGISTER(0x10001208)
#define APPROTECT_DISABLE REGISTER(0x40000558)
#define PIN_CNF(pin)      REGISTER(0x50000700 + 4 * (pin))
#define QSPI(offset)      REGISTER(0x40029000 + (offset))

enum { NRF52840 = 8, FIRST_LOCKED_REVISION = 5 };
enum { ACTIVATE = 0, WRITESTART = 8, ERASESTART = 0xc, READY = 0x100, ENABLE = 0x500 };
enum { WRITE_DST = 0x510, WRITE_SRC = 0x514, WRITE_CNT = 0x518, ERASE_PTR = 0x51c };
enum { ERASE_LEN = 0x520, IFCONFIG0 = 0x544, IFCONFIG1 = 0x600 };
enum { CINSTRCONF = 0x634, CINSTRDAT0 = 0x638 };
enum { HIGH_DRIVE = 3 << 8, READ4IO = 4, PP4IO = 3 << 3, ERASE_64_KIB = 1 };
enum { SCK_DIVIDER = 0xfu << 28, SCK_8_MHZ = 3 << 28 };
enum { TWO_BYTES = 2 << 8, IO2_AND_IO3_HIGH = 3 << 12, ENABLE_WRITING = 1 << 15 };
enum { WRITE_STATUS = 0x01, READ_STATUS = 0x05, BUSY = 1, QUAD_ENABLE = 0x40 };
enum { XIP = 0x12000000, SECTOR_BYTES = 4 << 10, BLOCK_BYTES = 64 << 10 };

static void complete(uint32_t offset, uint32_t value) {
    QSPI(READY) = 0;
    QSPI(offset) = value;
    pqrig_await_field(&QSPI(READY), 1, 1);
}

/* READY only says that the flash has been told. Returns its status once it has finished. */
static uint32_t await_flash(void) {
    do {
        complete(CINSTRCONF, READ_STATUS | TWO_BYTES | IO2_AND_IO3_HIGH);
    } while (QSPI(CINSTRDAT0) & BUSY);
    return QSPI(CINSTRDAT0);
}

static void set_up_qspi(void) {
    static const struct {
        uint16_t selector, pin;
    } wires[] = {{0x524, 19}, {0x528, 17}, {0x530, 20}, {0x534, 21}, {0x538, 22}, {0x53c, 23}};
    for (size_t i = 0; i < sizeof wires / sizeof wires[0]; i++) { /* SCK, CSN, IO0 to IO3 */
        PIN_CNF(wires[i].pin) = HIGH_DRIVE;
        QSPI(wires[i].selector) = wires[i].pin;
    }
    QSPI(IFCONFIG0) = READ4IO | PP4IO;
    pqrig_set_field(&QSPI(IFCONFIG1), SCK_DIVIDER, SCK_8_MHZ);
    QSPI(ENABLE) = 1;
    complete(ACTIVATE, 1);
    if (!(await_flash() & QUAD_ENABLE)) { /* the bit is not volatile, and wears */
        QSPI(CINSTRDAT0) = QUAD_ENABLE;
        complete(CINSTRCONF, WRITE_STATUS | TWO_BYTES | IO2_AND_IO3_HIGH | ENABLE_WRITING);
        await_flash();
    }
}

void pqrig_set_up_clock(void) {
    /* From revision 3 on, the debug port stays open only if firmware says so too. */
    if (CHIP_TYPE == NRF52840 && CHIP_REVISION >= FIRST_LOCKED_REVISION) {
        APPROTECT_DISABLE = UICR_APPROTECT;
    }
    CRYSTAL_START = 1; /* before QSPI, whose data a change of clock corrupts (anomaly 244) */
    pqrig_await_field(&CRYSTAL_STARTED, 1, 1);
    ICACHECNF = 1;
    set_up_qspi();
}

void pqrig_write_external(uintptr_t address, const uint8_t *data, size_t length) {
    complete(ACTIVATE, 1); /* or, after XIP, reading the registers can hang (anomaly 215) */
    for (size_t done = 0, size; done < length; done += size) {
        uint32_t offset = address - XIP + done;
        size = offset % BLOCK_BYTES || length - done < BLOCK_BYTES ? SECTOR_BYTES : BLOCK_BYTES;
        QSPI(ERASE_PTR) = offset;
        QSPI(ERASE_LEN) = size == BLOCK_BYTES ? ERASE_64_KIB : 0;
        complete(ERASESTART, 1);
        await_flash();
        QSPI(WRITE_DST) = offset;
        QSPI(WRITE_SRC) = (uintptr_t)(data + done);
        QSPI(WRITE_CNT) = size;
        complete(WRITESTART, 1);
        await_flash();
    }
}
