/* The Bus Pirate's binary modes, as far as OpenOCD's driver `buspirate` uses them. */
#include <string.h>
#include <unistd.h>

#include "soc.h"

enum { LEAVE_MODE = 0 };
enum { ENTER_RAW = 5, ENTER_JTAG = 6 };
enum { JTAG_PIN_MODE = 1, JTAG_FEATURE = 2, JTAG_SHIFT = 5, JTAG_BAUD_RATE = 7 };
enum { FEATURE_RESET_PIN = 8 };
enum { RAW_READ_BYTE = 6, RAW_READ_BIT = 7, RAW_SEND = 0x10, RAW_DONE = 1 };
enum { SWD_START_AND_PARK = 0x81, SWD_STOP = 0x40, SWD_AP = 2, SWD_READ = 4 };
enum { SWD_OK = 1, SWD_FAULT = 4, SWD_ACK_BITS = 3, SWD_DATA_BYTES = 5 };
enum { LONGEST_MESSAGE = 3 + 2 * (1 << 16) / 8 };

static struct {
    enum { BIT_BANG, JTAG, RAW } mode;
    uint8_t in[LONGEST_MESSAGE];
    size_t in_size;
    uint64_t swd_bits;   /* what the chip has yet to put on the wire, lowest first */
    uint8_t swd_pending; /* the request whose data comes next, or zero */
} adapter;

/* No answer is more than five times as long as its message. */
static uint8_t out[5 * LONGEST_MESSAGE];
static size_t out_size;

static void answer(uint8_t byte) { out[out_size++] = byte; }

static void enter(int mode, const char *greeting) {
    adapter.mode = mode;
    while (*greeting)
        answer(*greeting++);
}

/* A read of the access port is answered by the next one, or by the read buffer. */
static void swd_request(uint8_t request) {
    bool to_access_port = request & SWD_AP;
    uint32_t address = request >> 1 & 12;
    bool concerns_errors = !to_access_port && address <= DP_CONTROL;
    adapter.swd_pending = 0;
    if (dap_has_error() && !concerns_errors) {
        adapter.swd_bits = SWD_FAULT;
    } else if (request & SWD_READ) {
        uint32_t earlier = dap_access(false, DP_READ_BUFFER, false, 0);
        uint32_t value = dap_access(to_access_port, address, false, 0);
        uint64_t data = to_access_port ? earlier : value;
        adapter.swd_bits = SWD_OK | (data | (uint64_t)__builtin_parity(data) << 32) << SWD_ACK_BITS;
    } else {
        adapter.swd_bits = SWD_OK;
        adapter.swd_pending = request;
    }
}

/* What is neither a request nor its data is idle clocks, or a line reset. */
static void swd_send(const uint8_t *bytes, size_t count) {
    uint8_t request = adapter.swd_pending;
    if (count == 1 && (bytes[0] & (SWD_START_AND_PARK | SWD_STOP)) == SWD_START_AND_PARK) {
        swd_request(bytes[0]);
    } else if (count == SWD_DATA_BYTES && request) {
        uint32_t value;
        memcpy(&value, bytes, sizeof value);
        adapter.swd_pending = 0;
        dap_access(request & SWD_AP, request >> 1 & 12, true, value);
    }
}

static void swd_receive(unsigned bits) {
    answer(adapter.swd_bits & ((1 << bits) - 1));
    adapter.swd_bits >>= bits;
}

/* Each of these takes one message, and returns its length, or zero if more of it is to come. */

static size_t take_raw(const uint8_t *in, size_t size) {
    if ((in[0] & 0xF0) == RAW_SEND) {
        size_t count = (in[0] & 15) + 1;
        if (size <= count)
            return 0;
        swd_send(in + 1, count);
        for (size_t i = 0; i <= count; i++)
            answer(RAW_DONE);
        return 1 + count;
    }
    if (in[0] == RAW_READ_BYTE || in[0] == RAW_READ_BIT)
        swd_receive(in[0] == RAW_READ_BYTE ? 8 : 1);
    else
        answer(RAW_DONE);
    return 1;
}

/* A shift is a count of bits, then bytes of TDI and of TMS in turn. */
static size_t take_jtag(const uint8_t *in, size_t size) {
    static const uint8_t headers[256] = {
        [JTAG_PIN_MODE] = 2, [JTAG_FEATURE] = 3, [JTAG_SHIFT] = 3, [JTAG_BAUD_RATE] = 4};
    size_t header = headers[in[0]] ?: 1;
    if (size < header)
        return 0;
    if (in[0] == JTAG_BAUD_RATE) {
        answer(in[0]);
        answer(in[1]);
    }
    if (in[0] == JTAG_FEATURE && in[1] == FEATURE_RESET_PIN)
        drive_reset_pin(!in[2]);
    if (in[0] != JTAG_SHIFT)
        return header;
    size_t bits = in[1] << 8 | in[2], length = header + (bits + 7) / 8 * 2;
    if (size < length)
        return 0;
    for (size_t i = 0; i < header; i++)
        answer(in[i]);
    for (const uint8_t *pair = in + header; bits; pair += 2) {
        uint8_t tdo = 0;
        for (unsigned bit = 0; bit < 8 && bits; bit++, bits--)
            tdo |= jtag_clock(pair[1] >> bit & 1, pair[0] >> bit & 1) << bit;
        answer(tdo);
    }
    return length;
}

static size_t take(const uint8_t *in, size_t size) {
    if (in[0] == LEAVE_MODE)
        enter(BIT_BANG, "BBIO1");
    else if (adapter.mode != BIT_BANG)
        return (adapter.mode == JTAG ? take_jtag : take_raw)(in, size);
    else if (in[0] == ENTER_JTAG)
        enter(JTAG, "OCD1");
    else if (in[0] == ENTER_RAW)
        enter(RAW, "RAW1");
    return 1;
}

void adapter_restart(void) { memset(&adapter, 0, sizeof adapter); }

void adapter_serve(int terminal) {
    ssize_t count =
        read(terminal, adapter.in + adapter.in_size, sizeof adapter.in - adapter.in_size);
    if (count <= 0)
        return;
    adapter.in_size += count;
    size_t taken = 0, length;
    out_size = 0;
    while (taken < adapter.in_size && (length = take(adapter.in + taken, adapter.in_size - taken)))
        taken += length;
    memmove(adapter.in, adapter.in + taken, adapter.in_size -= taken);
    for (size_t sent = 0; sent < out_size && count > 0; sent += count)
        count = write(terminal, out + sent, out_size - sent);
}
